// Plays a recording in the viewer's module, through the page's own scripts, and writes each step's
// RGBA pixels to standard output. Usage: node run.mjs MODULE RECORDING [SCREENSHOT_KEYS]
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

const [module, recording, keys = "{}"] = process.argv.slice(2);
const folder = new URL("../../clients/python/spritecast/_web/", import.meta.url);
const source = ["msgpack.js", "module_server.js"].map((name) => readFileSync(new URL(name, folder)));
const ModuleServer = new Function(`${source.join("")} return ModuleServer;`)();

const server = await ModuleServer.open(gunzipSync(readFileSync(module)), [readFileSync(recording)]);
const { steps } = await server.call("playback");
const pictures = [];
for (let step = 0; step < steps; step++) {
  ({ step } = await server.call("playback", { step }));
  pictures.push((await server.call("screenshot", { format: "rgba", ...JSON.parse(keys) })).data);
}
process.stdout.write(Buffer.concat(pictures), () => process.exit());
