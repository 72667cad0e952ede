"""Install conda-forge packages into a folder with py-rattler, for machines with no conda tool.

python create_environment.py PREFIX PACKAGE...
"""

import asyncio
import sys

import rattler


async def create(prefix: str, packages: list[str]) -> None:
    specs = [rattler.MatchSpec(package, strict=False) for package in packages]  # as conda reads them
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, target_prefix=prefix, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    asyncio.run(create(sys.argv[1], sys.argv[2:]))
