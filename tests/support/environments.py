"""Clean virtual environments, made without a network from the packages that run the tests.

An environment sees only the distributions that it asks for and what they require, through a
folder of links. It never sees the checkout, nor an installed copy of it.
"""

import importlib.metadata
import os
import subprocess
import sysconfig
import venv
from pathlib import Path

from packaging.requirements import Requirement


def linked(folder, requirements):
    """A folder, in `folder`, of links to these distributions and to all that they require."""
    # Under any other name, dill takes libraries for the user's own code, and `datasets` fails.
    folder = folder / "site-packages"
    folder.mkdir(parents=True)
    wanted, seen = list(map(Requirement, requirements)), set()
    while wanted:
        requirement = wanted.pop()
        if (key := (requirement.name, *sorted(requirement.extras))) in seen:
            continue
        seen.add(key)
        distribution = importlib.metadata.distribution(requirement.name)
        for name in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            if not (folder / name).is_symlink():
                (folder / name).symlink_to(distribution.locate_file(name))
        extras = [{"extra": extra} for extra in ("", *requirement.extras)]
        for needed in map(Requirement, distribution.requires or ()):
            if needed.marker is None or any(map(needed.marker.evaluate, extras)):
                wanted.append(needed)
    return folder


class Environment:
    def __init__(self, folder, links):
        venv.create(folder, symlinks=True)
        self.bin = folder / "bin"
        self.python = self.bin / "python"
        self.site_packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
        (self.site_packages / "links.pth").write_text(f"{links}\n")

    def run(self, program, *arguments, cwd, env=None, **more):
        """Standard output of one of its programs, which must succeed."""
        variables = {k: v for k, v in (env or os.environ).items() if k != "PYTHONPATH"} | more
        command = [self.bin / program, *map(str, arguments)]
        done = subprocess.run(
            command, cwd=cwd, env=variables, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout
