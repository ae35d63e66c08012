// As much of MessagePack as the calls to the module and its answers need.
function pack(value, bytes = []) {
  const add = (tag, size, set, number) => {
    const view = new DataView(new ArrayBuffer(size));
    view[set](0, number);
    bytes.push(tag, ...new Uint8Array(view.buffer));
  };
  if (value === null || value === undefined) bytes.push(0xc0);
  else if (typeof value === "boolean") bytes.push(value ? 0xc3 : 0xc2);
  else if (value === (value & 0x7f)) bytes.push(value);
  else if (typeof value === "number") add(0xcb, 8, "setFloat64", value);
  else if (typeof value === "string") {
    const text = new TextEncoder().encode(value);
    add(0xdb, 4, "setUint32", text.length);
    bytes.push(...text);
  } else if (Array.isArray(value)) {
    add(0xdd, 4, "setUint32", value.length);
    for (const item of value) pack(item, bytes);
  } else {
    add(0xdf, 4, "setUint32", Object.keys(value).length);
    for (const item of Object.entries(value).flat()) pack(item, bytes);
  }
  return bytes;
}

// Yields each of the whole messages in the bytes.
function* unpack(bytes) {
  const NUMBERS = "Float32 Float64 Uint8 Uint16 Uint32 BigUint64 Int8 Int16 Int32 BigInt64";
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let at = 0;
  function number(tag) {
    const type = NUMBERS.split(" ")[tag - 0xca];
    const start = at;
    at += type.replace(/\D+/, "") / 8;
    return Number(view[`get${type}`](start));
  }
  const binary = (size) => bytes.subarray(at, (at += size));
  const text = (size) => new TextDecoder().decode(binary(size));
  const list = (count) => Array.from({ length: count }, next);
  const map = (count) => Object.fromEntries(Array.from({ length: count }, () => list(2)));
  function next() {
    const tag = bytes[at++];
    if (tag < 0x80 || tag >= 0xe0) return (tag << 24) >> 24;
    if (tag < 0xa0) return (tag < 0x90 ? map : list)(tag & 15);
    if (tag < 0xc0) return text(tag & 31);
    if (tag < 0xc4) return tag === 0xc0 ? null : tag === 0xc3;
    if (tag < 0xc7) return binary(number(tag - 0xc4 + 0xcc));
    if (tag < 0xd4) return number(tag);
    if (tag < 0xdc) return text(number(tag - 0xd9 + 0xcc));
    return (tag < 0xde ? list : map)(number(0xcd + (tag & 1)));
  }
  while (at < bytes.length) yield next();
}
