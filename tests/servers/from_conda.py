"""OpenSearch as conda-forge packages it, with the modules that its makers' test zips lack.

Those include the language analysers, parent-join, the percolator and Painless.
"""

import shutil
import subprocess

from tests.servers.downloads import SetupError, cached, plugin_zip
from tests.servers.local import LocalServer


class ServerFromConda(LocalServer):
    @classmethod
    def download(cls, product, version):
        plugin_zip(product, version)
        name = f"{product}-{version}-conda"

        def install(folder):
            if not shutil.which("micromamba"):
                raise SetupError(f"The tests on the full {product} need micromamba or Docker.")
            options = ["--yes", "--quiet", "--no-deps", "--channel", "conda-forge"]
            package = ["--prefix", folder / "prefix", f"{product}={version}"]
            subprocess.run(["micromamba", "create", *options, *package], check=True)
            shutil.copytree(folder / "prefix/libexec" / product, folder / name)

        return cached(name, install)

    def unpack(self):
        shutil.copytree(self.download(self.product, self.version), self.home)
        (self.home / "plugins").mkdir()
