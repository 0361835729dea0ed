// A file that is switched from branch to branch. Each branch's scene has a replica of its own, with
// its own unsent work. But there is one file, and an editor may hold any version that it has had,
// so the ledger goes with the file from one replica's key to the next, and knows which branch each
// version is of:
//
//     version   1 ... 6   7 8     9        a save made from 6 is main's, and is held on night
//     branch    main      night   main
//
// A version that means the same as the scene on the branch that the file comes to is that branch's.
#ifndef SCN_WORKING_SWITCHES_H
#define SCN_WORKING_SWITCHES_H

#include "client/working/ledger.h"

// These four belong in a transaction, under the lock of the store's files.

// Moves the ledger from the key `from`, which is left to do no more than send its outbox.
void scn_switches_hand_over(scn_local *store, int64_t from, scn_str from_branch, int64_t to,
                            scn_str to_branch);
// For a file that was missing at the hand-over: it is written, and not taken for deleted.
void scn_switches_write_again(scn_local *store, int64_t key);
bool scn_switches_has_left(scn_local *store, int64_t key);
// For a key whose ledger has left and does not come back: it starts afresh, as a clone does.
void scn_switches_start_afresh(scn_local *store, int64_t key);

// For the first turn after a hand-over, once the replica has its scene.
bool scn_switches_arrive(scn_replica *replica, scn_ledger *ledger, scn_error *error);
// Whether the version with this number is another branch's.
bool scn_switches_is_foreign(const scn_file_record *record, int64_t version);

#endif
