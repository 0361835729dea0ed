"""What the end-to-end tests share: real servers, real users, and scenes to give them."""

from .process import Process, Result, program, run
from .proxy import Proxy
from .scenes import entity, level, real_scenes, scene, set_field
from .server import Server
from .user import User
from .waiting import PATIENCE, wait_for

__all__ = [
    "PATIENCE", "Process", "Proxy", "Result", "Server", "User", "entity", "level",
    "program", "real_scenes", "run", "scene", "set_field", "wait_for",
]
