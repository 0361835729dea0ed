"""Exactly-once batches, cursors, large bodies and forks, asked through the protocol."""

import json
import shutil

from support import entity, level, scene, set_field
from support.protocol_team import BARREL, CRATE, DOOR, MOVE, cursor


def test_a_repeated_batch_gets_its_first_answer_even_after_a_crash(studio):
    admin = studio.admin
    requests = [
        ("submit", set_field(DOOR, MOVE, [1, 0, 0]), {"batch": "run:1"}),
        ("submit", set_field(DOOR, MOVE, [1, 0, 0]), {"batch": "run:2"}),  # changes nothing
        ("submit", set_field(DOOR, MOVE, [2, 0, 0], [0, 0, 0]), {"batch": "run:4"}),
        ("create", "", {"batch": "run:3", "name": "Lamp"}),
        ("resolve", "", {"batch": "run:03", "all": True, "take": True}),
        ("undo", "", {"batch": "no counter"}),
        ("publish", level(), {"batch": "run:5", "name": "cave", "scene": None}),
    ]
    answers = [admin.do(type, body, **fields) for type, body, fields in requests]
    assert len(answers[2]["conflicts"]) == 1
    admin.do("rename", scene="cave", name="grotto")
    answers[-1]["name"] = "grotto"
    head = admin.move(DOOR, 9)["revision"]
    for _ in range(2):
        for (type, body, fields), answer in zip(requests, answers):
            again = studio.admin.do(type, body, **fields)
            assert again == {**answer, "re": again["re"], "duplicate": True}
        assert (studio.admin.revisions()[0], studio.admin.x(DOOR)) == (head, 9)
        studio.crash()


def test_a_batch_sent_twice_at_once_applies_once(studio):
    twins = [studio.connect("admin"), studio.connect("admin")]
    sent = [(twin, twin.send("submit", set_field(DOOR, MOVE, [n, 0, 0]), scene="level",
                             batch=f"copied:{n}"))
            for n in range(1, 41) for twin in twins]
    assert sum("duplicate" in twin.reply(id) for twin, id in sent) == 40
    assert (studio.admin.revisions()[0], studio.admin.x(DOOR)) == (41, 40)


def test_a_refused_batch_is_not_recorded_and_holds_up_only_those_that_name_it(studio):
    admin = studio.admin
    admin.move(DOOR, 1, batch="run:1")
    assert "the diff:" in admin.refused("bad_input", "submit", "Changes: [", batch="run:2")
    admin.refused("storage", "submit", set_field(DOOR, MOVE, [3, 0, 0]), batch="run:3",
                  after="run:2")
    admin.move(DOOR, 4, batch="run:4", after="run:1")
    batches = [f"run:{n}" for n in range(6)]
    assert admin.do("missing", batches=batches)["batches"] == ["run:0", "run:2", "run:3", "run:5"]


def test_a_follower_gets_every_revision_once_while_others_keep_editing(studio):
    ada, reader = studio.join("ada"), studio.join("reader", role="viewer")
    start = cursor(ada.move(DOOR, -1))

    def edit(steps):
        return [ada.send("submit", set_field(DOOR, MOVE, [x, 0, 0]), scene="level",
                         batch=ada.batch()) for x in steps]

    sent = edit(range(200))
    opening = reader.send("open", scene="level", cursor=start)
    sent += edit(range(200, 400))
    opened = reader.reply(opening)
    assert (opened["mode"], cursor(opened), opened.body) == ("log", start, b"")
    assert [cursor(reader.event("revision")) for _ in sent] == [
        cursor(ada.reply(id)) for id in sent]

    reader.do("close")
    ada.move(DOOR, 0)
    unread = reader.send("scenes")
    assert reader.take()["re"] == unread


def test_the_json_view_follows_edits_and_conflicts(studio):
    admin = studio.admin
    opened = admin.do("open", view="json")
    assert [item["name"] for item in json.loads(opened.body)["entities"]] == [
        "Door", "Crate", "Barrel"]
    admin.delete(BARREL)
    admin.move(DOOR, 2, was=1)
    assert json.loads(admin.event("revision").body)["deleted"] == [BARREL]
    assert admin.event("revision")["conflicts"][0]["values"]["incoming"] == ["2", "0", "0"]
    assert admin.do("conflicts")["conflicts"][0]["values"]["current"] == ["0", "0", "0"]


def test_large_scenes_and_diffs_travel_in_chunks_and_keep_their_history(studio):
    admin = studio.admin
    ids = range(1, 401)
    text = scene(*(entity(id, f"Rock {id}", Notes={"Text": f"n{id} " * 700 + "end"}) for id in ids))
    published = admin.publish(text, name="quarry")
    assert admin.do("open", scene="quarry").body == text.encode()

    admin.do("submit", "Changes:\n" + "".join(f"  - Delete: {id}\n" for id in ids[1:]),
             scene="quarry")
    event = admin.event("revision")
    assert "chunks" in event and event.body.count(b"- Delete: ") == 399
    studio.crash()

    admin = studio.admin
    assert admin.do("show", scene="quarry", at=2).body == event.body
    assert admin.revisions(scene="quarry", entity="Rock 400") == [2, 1]
    assert admin.revisions(scene="quarry", entity="Rock 1") == [1]
    assert admin.do("open", scene="quarry", cursor=cursor(published))["head"] == 2
    assert admin.move("400", 1, was=0, scene="quarry")["conflicts"][0]["name"] == "Rock 400"
    admin.do("undo", scene="quarry", at=2)
    assert sorted(admin.do("export", scene="quarry").body.splitlines()) == sorted(
        text.encode().splitlines())


def go_back_to(studio, copy):
    studio.server.stop()
    shutil.rmtree(studio.server.data)
    shutil.copytree(copy, studio.server.data)
    studio.server.start()
    studio.admin = studio.connect("admin")


def copy_of(studio, folder):
    studio.server.kill()
    shutil.copytree(studio.server.data, folder)
    studio.server.start()
    studio.admin = studio.connect("admin")
    return folder


def offer(member, event, **more):
    recovered = {key: event[key] for key in ("author", "time", "kind", "conflicts") if key in event}
    return member.do("submit", event.body, batch=event["batch"], recovered={**recovered, **more})


def test_lost_revisions_come_back_after_a_restore_and_merge_with_newer_work(studio, tmp_path):
    studio.join("ada")
    studio.join("ben")
    old = copy_of(studio, tmp_path / "old")
    ada, ben = studio.connect("ada"), studio.connect("ben")
    ben.do("open")
    ada.move(DOOR, 1)
    ada.move(CRATE, 1)
    ben.move(DOOR, 2, was=0)
    lost = [ben.event("revision") for _ in range(3)]
    go_back_to(studio, old)

    ben = studio.connect("ben")
    assert ben.do("open", cursor=cursor(lost[-1]))["forked"]
    for x in (7, 8, 9):
        studio.admin.move(CRATE, x)
    reopened = ben.do("open", cursor=cursor(lost[-1]))
    assert (reopened["forked"], reopened["mode"]) == (True, "snapshot")
    batches = [event["batch"] for event in lost]
    assert ben.do("missing", batches=batches)["batches"] == batches
    for event in lost:
        assert "duplicate" not in offer(ben, event)
    for event in lost:
        assert offer(studio.admin, event)["duplicate"]

    assert (ben.x(DOOR), ben.x(CRATE)) == (1, 9)
    assert [(conflict["author"], conflict["name"], conflict["current_author"])
            for conflict in ben.do("conflicts")["conflicts"]] == [
        ("ada", "Crate", "admin"), ("ben", "Door", "ada")]
    entry = ben.do("show", at=5)
    assert (entry["author"], entry["time"], entry["recovered_by"]) == (
        "ada", lost[0]["time"], "ben")

    settled = {"author": "admin", "time": lost[-1]["time"], "kind": "resolve",
               "resolved": [{"author": "ben", "entity": DOOR, "path": MOVE}]}
    ben.do("submit", "Changes: []\n", recovered=settled)
    assert [conflict["name"] for conflict in ben.do("conflicts")["conflicts"]] == ["Crate"]


def test_a_scene_lost_to_a_restore_is_published_again_under_its_uid(studio, tmp_path):
    old = copy_of(studio, tmp_path / "old")
    uid = studio.admin.publish(name="cave")["scene"]
    go_back_to(studio, old)
    admin = studio.admin
    admin.refused("not_found", "open", scene=uid)
    admin.refused("exists", "publish", level(), name="level", scene=uid)
    assert admin.publish(name="cave", scene=uid)["scene"] == uid
    admin.refused("exists", "publish", level(), name="other", scene=uid)
    assert admin.do("open", scene=uid)["name"] == "cave"
