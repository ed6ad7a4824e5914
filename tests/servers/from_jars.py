"""Elasticsearch 9, of which Maven Central has the jars but no zip.

It boots through the real bootstrap, with entitlements on. It has no Painless and no X-Pack.
"""

import shutil
import subprocess
import zipfile

from tests.servers.downloads import cached, compile_jar, find_jdk, maven, plugin_zip, server_zip
from tests.servers.local import LocalServer

_DONOR = "8.19.21"  # The zip that lends the files that are in no jar.
_BORROWED = ("lib/platform", "lib/tools/ansi-console", "config/log4j2.properties")
_NETTY = "modules/transport-netty4"
_ARTIFACTS = (
    ("org.elasticsearch", "elasticsearch"),
    ("org.elasticsearch", "elasticsearch-entitlement-bridge"),
    ("org.elasticsearch.plugin", "transport-netty4"),
)
_AGENT = (
    "Agent-Class: org.elasticsearch.entitlement.agent.EntitlementAgent\n"
    "Can-Retransform-Classes: true\n"
)
_OPTIONS = """
    -Des.path.home={home} -Des.path.conf={home}/config -Des.distribution.type=tar
    -Djava.io.tmpdir={home}/tmp -Dlog4j2.disable.jmx=true -Djava.locale.providers=CLDR
    -Dio.netty.noUnsafe=true -Dio.netty.noKeySetOptimization=true
    -Dorg.elasticsearch.nativeaccess.enableVectorLibrary=false
    --enable-native-access=org.elasticsearch.nativeaccess,org.apache.lucene.core
    -Des.entitlements.enabled=true -XX:+EnableDynamicAgentLoading -Djdk.attach.allowAttachSelf=true
    --patch-module=java.base={bridge}
    --add-exports=java.base/org.elasticsearch.entitlement.bridge={readers}
    --module-path {home}/lib --add-modules=jdk.net,jdk.management.agent,ALL-MODULE-PATH
    -m org.elasticsearch.server/org.elasticsearch.bootstrap.Elasticsearch
"""
_BRIDGE_READERS = "org.elasticsearch.entitlement,java.logging,java.net.http,java.naming,jdk.net"


class ServerFromJars(LocalServer):
    @classmethod
    def download(cls, product, version):
        plugin_zip(product, version)
        name = f"{product}-{version}"
        return cached(name, lambda folder: _assemble(folder / name, version))

    def unpack(self):
        shutil.copytree(self.download(self.product, self.version), self.home)

    def configure(self):
        with zipfile.ZipFile(plugin_zip(self.product, self.version)) as archive:
            archive.extractall(self.home / "plugins/ucphrase")
        self.environment["LIBFFI_TMPDIR"] = str(self.home / "tmp")
        self.settings |= {
            "path.home": self.home,
            "path.logs": self.home / "logs",
            "node.name": "test",
            "cluster.name": "test",
        }

    def command(self):
        """The server reads its settings from standard input, and stops when that ends."""
        java, arguments = self.jdk / "bin/java", self.home / "tmp/arguments"
        libraries = f"{self.home}/lib/*:{self.home}/launcher.jar"
        settings = [f"{name}={value}" for name, value in self.settings.items()]
        subprocess.run(
            [java, "-cp", libraries, "WriteServerArgs", self.home, self.token or "", *settings],
            check=True,
        )
        [bridge] = (self.home / "lib/entitlement-bridge").iterdir()
        names = {"home": self.home, "bridge": bridge, "readers": _BRIDGE_READERS}
        options = [option.format(**names) for option in _OPTIONS.split()]
        script = 'exec "$@" < <(exec tail --pid=$$ -f -c +1 "$0")'
        return ["bash", "-c", script, arguments, java, *self.java_options, *options]


def _assemble(home, version):
    lib, scratch = home / "lib", home.parent
    dependencies = "".join(
        f"<dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId>"
        f"<version>{version}</version></dependency>"
        for group, artifact in _ARTIFACTS
    )
    (scratch / "pom.xml").write_text(
        "<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId><artifactId>jars"
        f"</artifactId><version>1</version><dependencies>{dependencies}</dependencies></project>"
    )
    maven(scratch, "dependency:copy-dependencies", f"-DoutputDirectory={lib}")
    for folder, patterns in (
        (home / _NETTY, ("netty-*", "transport-netty4-*", "elasticsearch-ssl-config-*")),
        (lib / "entitlement-bridge", ("elasticsearch-entitlement-bridge-*",)),
    ):
        folder.mkdir(parents=True)
        for jar in [jar for pattern in patterns for jar in lib.glob(pattern)]:
            jar.rename(folder / jar.name)

    with zipfile.ZipFile(server_zip("elasticsearch", _DONOR)) as archive:
        archive.extractall(scratch)
    donor = scratch / f"elasticsearch-{_DONOR}"
    for path in (*_BORROWED, f"{_NETTY}/entitlement-policy.yaml"):
        (home / path).parent.mkdir(parents=True, exist_ok=True)
        (donor / path).rename(home / path)
    descriptor = f"{_NETTY}/plugin-descriptor.properties"
    (home / descriptor).write_text((donor / descriptor).read_text().replace(_DONOR, version))

    jdk = find_jdk(21, 25)
    compile_jar(jdk, "EntitlementAgent.java", lib / "entitlement-agent/agent.jar", lib, _AGENT)
    compile_jar(jdk, "WriteServerArgs.java", home / "launcher.jar", lib)
