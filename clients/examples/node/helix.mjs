import { connect } from "node:net";
import { decodeMultiStream, encode } from "@msgpack/msgpack";

const [host, port] = (process.argv[2] ?? "127.0.0.1:7733").split(":");
const socket = connect(port, host);
const value = Array.from({ length: 500 }, (_, i) => i / 10);
const position = value.map((t) => [Math.cos(t), t / 15, Math.sin(t)]);
const style = { size: 0.1, shape: "sphere" };
socket.write(encode([0, 1, "create", [{ id: "helix", sprites: { position, value }, style }]]));
for await (const [, , error] of decodeMultiStream(socket)) {
  if (error) throw new Error(error.message);
  break;
}
