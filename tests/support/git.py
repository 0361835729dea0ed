"""Real git in a user's folder, untouched by the developer's own settings."""

from typing import Optional

from .process import Result, run
from .user import User


class Repository:
    """`file` is the scene that is written where no other is named."""

    def __init__(self, user: User, file: str) -> None:
        self.user = user
        self.file = file
        user.env.update(GIT_CONFIG_GLOBAL="/dev/null", GIT_CONFIG_NOSYSTEM="1")

    def git(self, *arguments: object, code: Optional[int] = 0) -> Result:
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        return run(["git", *identity, *arguments], cwd=self.user.folder, code=code,
                   env={**self.user.variables(), "GIT_EDITOR": "true"})

    def commit_all(self) -> None:
        self.git("add", "--all")
        self.git("commit", "--message", "Edit")

    def commit(self, text: str, file: Optional[str] = None) -> None:
        self.user.write(file or self.file, text)
        self.commit_all()

    def diverge(self, ours: str, theirs: str, file: Optional[str] = None) -> None:
        """Leaves `main`, with ours, checked out beside the branch `theirs`."""
        self.git("checkout", "-b", "theirs")
        self.commit(theirs, file)
        self.git("checkout", "main")
        self.commit(ours, file)
