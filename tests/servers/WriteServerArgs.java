import java.nio.file.Files;
import java.nio.file.Path;
import org.elasticsearch.bootstrap.ServerArgs;
import org.elasticsearch.common.io.stream.OutputStreamStreamOutput;
import org.elasticsearch.common.logging.LogConfigurator;
import org.elasticsearch.common.settings.KeyStoreWrapper;
import org.elasticsearch.common.settings.Settings;

/** Writes what the launcher would send to the server. Takes its home, a token, and NAME=VALUE settings. */
public class WriteServerArgs {
    public static void main(String[] arguments) throws Exception {
        LogConfigurator.configureESLogging();
        Path home = Path.of(arguments[0]);
        KeyStoreWrapper secrets = KeyStoreWrapper.create();
        if (!arguments[1].isEmpty()) {
            secrets.setString("ucphrase.service.token", arguments[1].toCharArray());
        }
        Settings.Builder settings = Settings.builder();
        for (int i = 2; i < arguments.length; i++) {
            String[] pair = arguments[i].split("=", 2);
            settings.put(pair[0], pair[1]);
        }
        try (var out = new OutputStreamStreamOutput(Files.newOutputStream(home.resolve("tmp/arguments")))) {
            new ServerArgs(false, false, null, secrets, settings.build(), home.resolve("config"), home.resolve("logs")).writeTo(out);
        }
    }
}
