// A thin client of the peer's protocol: it reads only what kind of message each one is.
import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import WebSocket from "ws";
import * as Y from "yjs";
import { NAME } from "./level.js";

export const KIND = { sync: 0, auth: 2, status: 8, ping: 9, pong: 10 };
export const SYNC = { ask: 0, answer: 1, update: 2 };

/**
 * @param {number} kind
 * @param {number} step
 * @param {Uint8Array} payload
 * @returns {Uint8Array}
 */
export function message(kind, step, payload) {
  return encoding.encode((out) => {
    encoding.writeVarString(out, NAME);
    encoding.writeVarUint(out, kind);
    encoding.writeVarUint(out, step);
    encoding.writeVarUint8Array(out, payload);
  });
}

/** Where a message's kind is, after the document's name. */
export const KIND_AT = 1 + NAME.length;

/**
 * Signs in, and brings `doc` up to date.
 * @param {string} port
 * @param {Y.Doc} doc
 * @returns {Promise<WebSocket>}
 */
export function join(port, doc) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}`, { maxPayload: 1 << 30 });
  return new Promise((resolve, reject) => {
    socket.on("error", reject);
    socket.on("open", () => {
      socket.send(message(KIND.auth, 0, new Uint8Array()));
      socket.send(message(KIND.sync, SYNC.ask, Y.encodeStateVector(doc)));
    });
    socket.on("message", function answered(/** @type {Buffer} */ data) {
      if (data[KIND_AT] !== KIND.sync || data[KIND_AT + 1] !== SYNC.answer) return;
      const update = decoding.createDecoder(data.subarray(KIND_AT + 2));
      Y.applyUpdate(doc, decoding.readVarUint8Array(update));
      socket.off("message", answered);
      resolve(socket);
    });
  });
}
