// The shapes of what the server sends, as docs/protocol.md describes them.

/** @typedef {string | null | ValueList | ValueMap} Value Every scalar is text. */
/** @typedef {Value[]} ValueList */
/** @typedef {{[key: string]: Value}} ValueMap */
/** @typedef {string[]} Path */

/**
 * Never modified: a change makes a new object, so caches can compare by identity.
 * @typedef {object} Entity
 * @property {string} id
 * @property {string} name
 * @property {string | null} parent
 * @property {ValueMap} data
 * @property {{path: Path, keys: string[], wrapped?: boolean}[]} [keyed]
 * @property {Record<string, string>} [raw]
 * @property {boolean} [provisional] Made on this page, and not yet seen from the server.
 */

/**
 * A scene at one moment. Never modified.
 * @typedef {object} Scene
 * @property {Map<string, Entity>} entities
 * @property {Entity} settings
 * @property {ValueMap} schema
 */

/**
 * What the server puts into new things.
 * @typedef {object} Defaults
 * @property {Entity} entity
 * @property {{path: Path, value: Value}[]} fields Each component and field that the schema knows.
 * @property {{path: Path, value: Value}[]} settings
 * @property {Path} parent Where an entity names its parent; empty if none does.
 * @property {Path[]} derived The fields that follow from the parents.
 * @property {string} [no_hierarchy] Why an entity cannot be given a parent.
 */

/**
 * @typedef {object} Conflict
 * @property {number} id
 * @property {string} kind
 * @property {string} entity
 * @property {string} name
 * @property {string} path
 * @property {string} author
 * @property {string} [current_author]
 * @property {number} time
 * @property {string} reason
 * @property {{base: Value, current: Value, incoming: Value}} values
 */

/**
 * @typedef {object} LogEntry
 * @property {number} revision
 * @property {string} author
 * @property {number} time
 * @property {string} [message]
 * @property {string} [summary]
 * @property {string} [kind]
 * @property {number} changes
 * @property {number} [opened] How many conflicts.
 * @property {string} [gesture]
 * @property {string[]} [checkpoints]
 * @property {string} [recovered_by]
 * @property {{branch: string, authors: string[], undone?: unknown}} [merged]
 */

/** @typedef {{user: string, connection: number | string, selection: string[]}} Person */
/** @typedef {{entity: string, user: string, expires: number}} Lock */

/**
 * @typedef {object} SceneSummary
 * @property {string} name
 * @property {string} scene
 * @property {number} revision
 * @property {number} entities
 * @property {string} schema
 * @property {number} conflicts
 * @property {boolean} archived
 * @property {string} [project]
 * @property {string[]} [people]
 * @property {number} [fork] On a branch, the revision up to which it is main's.
 */

/** @typedef {{branch: string, project: string, deleted: boolean, changed: number, conflicts: number}} Branch */

/**
 * What a merge does to one scene.
 * @typedef {object} SceneReport
 * @property {string} path
 * @property {string} [from]
 * @property {string} status
 * @property {string} source
 * @property {string} target
 * @property {number} before
 * @property {number} changes
 * @property {string[]} authors
 * @property {Conflict[]} conflicts
 * @property {boolean} [more]
 * @property {string} [note]
 */

/**
 * @typedef {object} Report
 * @property {string} version
 * @property {number} changes
 * @property {number} conflicts
 * @property {SceneReport[]} scenes
 * @property {string} [blocked]
 * @property {boolean} [undone] It is blocked because its last merge was undone.
 */

/** @typedef {Record<string, any>} Header */
/** @typedef {{header: Header, body: string, pieces: Uint8Array<ArrayBuffer>[]}} Message */

export {};
