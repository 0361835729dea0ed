// node seed.js LEVEL.json DATABASE: stores a level as the peer's server would have.
import fs from "node:fs";
import { schema, upsertQuery } from "@hocuspocus/extension-sqlite";
import Database from "better-sqlite3";
import * as Y from "yjs";
import { build, NAME } from "./level.js";

const doc = build(JSON.parse(fs.readFileSync(process.argv[2], "utf8")));
const database = new Database(process.argv[3]);
database.exec(schema);
database.prepare(upsertQuery).run({ name: NAME, data: Buffer.from(Y.encodeStateAsUpdate(doc)) });
database.close();
