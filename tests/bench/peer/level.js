// The peer's form of a level: nested Y.Maps, from entity to component to field.
import * as Y from "yjs";

export const NAME = "level";

/**
 * @param {Record<string, Record<string, Record<string, unknown>>>} entities
 * @returns {Y.Doc}
 */
export function build(entities) {
  const doc = new Y.Doc();
  doc.transact(() => {
    for (const [id, components] of Object.entries(entities)) {
      const entity = doc.getMap("entities").set(id, new Y.Map());
      for (const [name, fields] of Object.entries(components)) {
        entity.set(name, new Y.Map(Object.entries(fields)));
      }
    }
  });
  return doc;
}
