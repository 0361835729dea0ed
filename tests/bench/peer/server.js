// node server.js DATABASE: Hocuspocus with SQLite and its own defaults, on a free loopback port.
import { SQLite } from "@hocuspocus/extension-sqlite";
import { Server } from "@hocuspocus/server";

const server = new Server({
  address: "127.0.0.1",
  port: 0,
  quiet: true,
  websocketOptions: { maxPayload: 1 << 30 },
  extensions: [new SQLite({ database: process.argv[2] })],
});
await server.listen();
console.log(`listening ${server.address.address} ${server.address.port}`);
