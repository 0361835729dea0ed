// node load.js PORT CLIENTS EDITORS HERTZ SECONDS: the twin of load.c. Edits are made beforehand,
// and arrivals are counted without decoding them. The peer does not echo an edit to its author.
import * as Y from "yjs";
import { join, KIND, KIND_AT, message, SYNC } from "./client.js";

const [clientCount, editors, hertz, seconds] = process.argv.slice(3).map(Number);
const IN_FLIGHT = 64;
const MOST_A_SECOND = 40000;
const PATIENCE_MS = 120000;

// Yjs writes this as eight bytes, which an edit's number follows.
const MARK = 12345.678;
const markBytes = Buffer.alloc(8);
markBytes.writeDoubleBE(MARK);

const doc = new Y.Doc();
const sockets = [];
for (let i = 0; i < clientCount; i++) sockets.push(await join(process.argv[2], doc));

const each = Math.ceil(hertz ? hertz * seconds + 2 : (MOST_A_SECOND * seconds) / editors);
const entities = [...doc.getMap("entities").values()];

/**
 * @param {number} editor
 * @returns {Uint8Array[]}
 */
function prepare(editor) {
  const prepared = [];
  const keep = (update) => prepared.push(message(KIND.sync, SYNC.update, update));
  doc.clientID = 1 + ((process.pid * 64 + editor) >>> 0);
  doc.on("update", keep);
  // Each editor has entities of its own, so that no edit waits for another editor's.
  const own = Math.floor(entities.length / editors);
  for (let i = 0; i < each; i++) {
    const transform = entities[(i % own) * editors + editor].get("TransformComponent");
    transform.set("Translation", [MARK, i * editors + editor + 0.1, 0]);
  }
  doc.off("update", keep);
  return prepared;
}

const sentAt = new Float64Array(each * editors);
const latencies = [];
const clients = sockets.map((socket, index) => ({
  socket,
  index,
  edits: index < editors ? prepare(index) : [],
  sent: 0,
  acknowledged: 0,
  arrivals: 0,
}));

console.error("ready");
const start = performance.now();
const stop = start + seconds * 1000;

/** @param {(typeof clients)[number]} client */
function sendWhatIsDue(client) {
  const now = performance.now();
  const due = hertz
    ? ((now - start) * hertz) / 1000 - client.index / editors
    : client.acknowledged + IN_FLIGHT;
  while (now < stop && client.sent < Math.min(due, client.edits.length)) {
    sentAt[client.sent * editors + client.index] = now;
    client.socket.send(client.edits[client.sent++]);
  }
}

for (const client of clients) {
  client.socket.on("close", () => {
    throw new Error("dropped");
  });
  client.socket.on("message", (/** @type {Buffer} */ data) => {
    if (data[KIND_AT] === KIND.status) {
      client.acknowledged++;
      if (!hertz) sendWhatIsDue(client);
      return;
    }
    const now = performance.now();
    for (let at = data.indexOf(markBytes); at >= 0; at = data.indexOf(markBytes, at + 8)) {
      const number = Math.floor(data.readDoubleBE(at + 9));
      if (number % editors === client.index) continue;
      client.arrivals++;
      latencies.push(now - sentAt[number]);
    }
  });
}

setInterval(() => {
  clients.forEach(sendWhatIsDue);
  const now = performance.now();
  const edits = clients.reduce((sum, client) => sum + client.sent, 0);
  if (now > stop + PATIENCE_MS) throw new Error("not every client got every edit");
  if (now < stop || clients.some((client) => client.arrivals < edits - client.sent)) return;
  if (!hertz && clients.some((client) => client.sent === each)) throw new Error("too few edits");
  const sorted = Float64Array.from(latencies).sort();
  const [p50, p99] = [0.5, 0.99].map((share) => sorted[Math.floor(share * sorted.length)]);
  console.log(JSON.stringify({ edits, seconds: (now - start) / 1000, p50, p99 }));
  process.exit(0);
}, 1);
