"""Syncing beside an editor that numbers its entities 1, 2, 3."""

import os
import random

import pytest
from support import entity, meaning, scene

FILE = "Yard.scene"


class CountingEditor:
    """Holds {id: [name, x, parent]}, gives each new entity the next id, and never reloads."""

    def __init__(self, user):
        self.user = user
        self.reopen()

    def reopen(self):
        self.entities = {int(id): [e["TagComponent"]["Tag"],
                                   int(e["TransformComponent"]["Translation"][0]), int(e["Parent"])]
                         for id, e in meaning.entities(self.user.read(FILE)).items()}

    def add(self, name, x=0, parent=0):
        id = max(self.entities) + 1
        self.entities[id] = [name, x, parent]
        return id

    def move(self, id, x):
        self.entities[id][1] = x

    def save(self, code=0):
        self.user.write(FILE, scene(*(entity(id, name, (x, 0, 0), Parent=parent)
                                      for id, (name, x, parent) in self.entities.items())))
        return self.user.run("sync", code=code)


@pytest.fixture
def editors(admin, join):
    admin.write(FILE, scene(*(entity(id, name, Parent=0)
                              for id, name in enumerate(("Camera", "Floor", "Wall"), 1))))
    admin.run("publish", FILE, "--as", "yard")
    ben = join("ben")
    ben.run("clone", "yard", FILE)
    return CountingEditor(admin), CountingEditor(ben)


def added(user):
    """(name, x, parent's name) of each entity that is not one of the first three."""
    entities = meaning.entities(user.run("export", "yard").out)
    names = {id: e["TagComponent"]["Tag"] for id, e in entities.items()}
    return sorted((names[id], int(e["TransformComponent"]["Translation"][0]),
                   names.get(e["Parent"]))
                  for id, e in entities.items() if int(id) > 3)


@pytest.mark.parametrize("heard", [False, True])
@pytest.mark.parametrize("names", [("Lamp", "Crate"), ("Entity", "Entity")])
def test_later_saves_reach_their_authors_own_entity(editors, names, heard):
    ada, ben = editors
    his = ben.add(names[1], 1)
    ben.save()
    if heard:
        ada.user.run("sync")
    hers = ada.add(names[0], 2)
    ada.save()
    for x in (3, 5):
        ada.move(hers, x)
        ada.save()
        ben.move(his, x + 1)
        ben.save()
        assert added(ada.user) == sorted([(names[0], x, None), (names[1], x + 1, None)])
    del ada.entities[hers]
    ada.save()
    assert added(ada.user) == [(names[1], 6, None)]


def test_saves_made_offline_reach_it_too(editors, proxy):
    ada, ben = editors
    online = ada.user.invite
    ada.user.invite = proxy.route(online)
    proxy.close()
    lamp = ada.add("Lamp")
    ada.save(code=3)
    ada.move(lamp, 9)
    ada.add("Bulb", parent=lamp)
    ada.save(code=3)
    ben.add("Lid", parent=ben.add("Crate"))
    ben.save()
    ada.user.invite = online
    ada.user.run("sync")
    assert added(ada.user) == [("Bulb", 0, "Lamp"), ("Crate", 0, None), ("Lamp", 9, None),
                               ("Lid", 0, "Crate")]


def test_after_reopening_the_id_means_the_colleagues_entity(editors):
    ada, ben = editors
    crate = ben.add("Crate")
    ben.save()
    ada.add("Lamp")
    ada.save()
    ada.reopen()
    ada.move(crate, 7)
    ada.save()
    assert added(ada.user) == [("Crate", 7, None), ("Lamp", 0, None)]


@pytest.mark.parametrize("seed", range(int(os.environ.get("SCENESYNC_SEEDS", 2))))
def test_whatever_the_order_everything_is_where_its_author_put_it(editors, seed):
    chance = random.Random(seed)
    places, own = {}, ([], [])
    for step in range(1, 15):
        who = chance.randrange(2)
        editor = editors[who]
        if chance.random() < 0.4:
            editor.user.run("sync")
        if chance.random() < 0.2:
            editor.reopen()
        if own[who] and chance.random() < 0.5:
            name = chance.choice(own[who])
            editor.move(next(id for id, e in editor.entities.items() if e[0] == name), step)
        else:
            name = f"Prop {step}"
            own[who].append(name)
            editor.add(name, step)
        places[name] = step
        editor.save()
        assert added(editor.user) == sorted((name, x, None) for name, x in places.items())
