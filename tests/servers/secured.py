"""Servers with TLS and security on."""

import secrets
import zipfile

from tests.servers.downloads import compile_jar, maven_zip, server_zip
from tests.servers.local import LocalServer

_MODULE_DONOR = "3.6.0"


def _use_tls(server):
    """Leaves ca.pem, key.pem and chain.pem in the server's config folder."""
    import trustme
    from cryptography.hazmat.primitives import serialization

    authority, config = trustme.CA(), server.home / "config"
    certificate = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(config / "ca.pem")
    key = serialization.load_pem_private_key(certificate.private_key_pem.bytes(), None)
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    (config / "key.pem").write_bytes(key.private_bytes(*form, serialization.NoEncryption()))
    (config / "chain.pem").write_bytes(
        certificate.cert_chain_pems[0].bytes() + authority.cert_pem.bytes()
    )
    server.url, server.ca_file = server.url.replace("http:", "https:"), str(config / "ca.pem")


class SecuredElasticsearch(LocalServer):
    def configure(self):
        super().configure()
        _use_tls(self)
        self.password = secrets.token_hex(12)
        self.settings |= {
            "xpack.security.enabled": "true",
            "xpack.security.http.ssl.enabled": "true",
            "xpack.security.http.ssl.key": "key.pem",
            "xpack.security.http.ssl.certificate": "chain.pem",
        }
        self.tool("keystore", "add", "-x", "-f", "bootstrap.password", stdin=self.password)
        # API keys need an index whose mapping names analysers that the zip lacks.
        plugin = self.home / "plugins/security-analysers"
        compile_jar(self.jdk, "SecurityAnalysers.java", plugin / "analysers.jar", self.home / "lib")
        (plugin / "plugin-descriptor.properties").write_text(
            "name=security-analysers\ndescription=For tests\nversion=1\njava.version=17\n"
            f"classname=ucphrase.test.SecurityAnalysers\nelasticsearch.version={self.version}\n"
        )


class SecuredOpenSearch(LocalServer):
    """With the security plugin in place of ours. Its sample administrator is the only user."""

    @classmethod
    def download(cls, product, version):
        security = maven_zip("org.opensearch.plugin", "opensearch-security", f"{version}.0")
        return server_zip(product, version), server_zip(product, _MODULE_DONOR), security

    def configure(self):
        self.settings = {k: v for k, v in self.settings.items() if not k.startswith("ucphrase.")}
        _, donor, security = self.download(self.product, self.version)
        self._borrow_module(donor, "rule-framework")
        self.tool("plugin", "install", "--batch", security.as_uri())
        _use_tls(self)
        self.username = self.password = "admin"
        # The sample mappings give every user `own_index`, which would hide missing privileges.
        (self.home / "config/opensearch-security/roles_mapping.yml").write_text(
            "_meta: {type: rolesmapping, config_version: 2}\nall_access: {users: [admin]}\n"
        )
        security_settings = {
            "ssl.http.enabled": "true",
            "ssl.http.clientauth_mode": "NONE",
            "allow_default_init_securityindex": "true",
            "restapi.roles_enabled": "all_access",
        }
        for layer in ("http", "transport"):
            for name, file in (("cert", "chain"), ("key", "key"), ("trustedcas", "ca")):
                security_settings[f"ssl.{layer}.pem{name}_filepath"] = f"{file}.pem"
        self.settings |= {f"plugins.security.{k}": v for k, v in security_settings.items()}

    def _borrow_module(self, donor, name):
        """The security plugin extends a module that this release's zip lacks."""
        folder = self.home / "modules" / name
        folder.mkdir()
        with zipfile.ZipFile(donor) as archive:
            for file in zipfile.Path(archive, f"{donor.stem}/modules/{name}/").iterdir():
                (folder / file.name).write_bytes(file.read_bytes())
        descriptor = folder / "plugin-descriptor.properties"
        descriptor.write_text(descriptor.read_text().replace(_MODULE_DONOR, self.version))
