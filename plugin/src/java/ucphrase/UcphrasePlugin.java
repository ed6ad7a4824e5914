package ucphrase;

import java.util.List;
import java.util.Map;
import org.${server}.common.settings.SecureSetting;
import org.${server}.common.settings.Setting;
import org.${server}.common.settings.Setting.Property;
import org.${server}.common.settings.Settings;
import org.${server}.ingest.Processor;
import org.${server}.plugins.IngestPlugin;
import org.${server}.plugins.Plugin;

/** The service is named by node settings alone, so a pipeline cannot aim a node at another host. */
public class UcphrasePlugin extends Plugin implements IngestPlugin {
    private static final Setting<String> URL =
        Setting.simpleString("ucphrase.service.url", "http://127.0.0.1:8642", Property.NodeScope, Property.Filtered);
    private static final Setting<? extends CharSequence> TOKEN = SecureSetting.secureString("ucphrase.service.token", null);
    private static final Setting<Integer> TIMEOUT = positive("ucphrase.service.timeout_ms", 5_000);
    private static final Setting<Integer> MAX_WAIT = positive("ucphrase.service.max_wait_ms", 30_000);
    private static final Setting<Integer> CONNECTIONS = positive("ucphrase.service.connections", 4);
    private static final Setting<Integer> MAX_PENDING = positive("ucphrase.service.max_pending_bytes", 64 << 20);

    private final Settings settings;
    private final ServiceClient client;

    public UcphrasePlugin(Settings settings) {
        this.settings = settings;
        this.client = new ServiceClient(URL.get(settings), TOKEN.get(settings).toString().strip());
    }

    @Override
    public List<Setting<?>> getSettings() {
        return List.of(URL, TOKEN, TIMEOUT, MAX_WAIT, CONNECTIONS, MAX_PENDING);
    }

    @Override
    public Map<String, Processor.Factory> getProcessors(Processor.Parameters parameters) {
        var limits = new Forwarder.Limits(
            TIMEOUT.get(settings), MAX_WAIT.get(settings), CONNECTIONS.get(settings), MAX_PENDING.get(settings));
        var forwarder = new Forwarder(client, limits, parameters.genericExecutor, (millis, task) -> {
            var scheduled = parameters.scheduler.apply(millis, task);
            return scheduled::cancel;
        });
        return Map.of(UcphraseProcessor.TYPE, (${factory.parameters}) ->
            new UcphraseProcessor(tag, description, config, forwarder, parameters.threadContext));
    }

    private static Setting<Integer> positive(String name, int usual) {
        return Setting.intSetting(name, usual, 1, Property.NodeScope);
    }
}
