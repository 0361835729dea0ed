// node join.js PORT: the twin of join.c.
import * as Y from "yjs";
import { join } from "./client.js";

const start = performance.now();
const doc = new Y.Doc();
const socket = await join(process.argv[2], doc);
const entities = doc.getMap("entities").size;
console.log(JSON.stringify({ seconds: (performance.now() - start) / 1000, entities }));
socket.terminate();
