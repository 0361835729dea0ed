// node loro.js SNAPSHOT LEVEL.json: saves a level as Loro's nested maps.
// node loro.js SNAPSHOT --open ID: times opening that from memory, as far as reading one entity.
import fs from "node:fs";
import { LoroDoc, LoroMap } from "loro-crdt";

const [snapshot, source, id] = process.argv.slice(2);

function save() {
  const doc = new LoroDoc();
  for (const [key, components] of Object.entries(JSON.parse(fs.readFileSync(source, "utf8")))) {
    const entity = doc.getMap("entities").setContainer(key, new LoroMap());
    for (const [name, fields] of Object.entries(components)) {
      const component = entity.setContainer(name, new LoroMap());
      Object.entries(fields).forEach(([field, value]) => component.set(field, value));
    }
    // One transaction for all would take minutes.
    doc.commit();
  }
  fs.writeFileSync(snapshot, doc.export({ mode: "snapshot" }));
}

function open() {
  const bytes = fs.readFileSync(snapshot);
  const start = performance.now();
  const doc = new LoroDoc();
  doc.import(bytes);
  const name = doc.getMap("entities").get(id).toJSON().TagComponent.Tag;
  console.log(JSON.stringify({ seconds: (performance.now() - start) / 1000, name }));
}

(source === "--open" ? open : save)();
