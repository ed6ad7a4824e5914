package ucphrase;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.${server}.common.util.concurrent.ThreadContext;
import org.${server}.ingest.AbstractProcessor;
import org.${server}.ingest.ConfigurationUtils;
import org.${server}.ingest.IngestDocument;

/** Forwards a document's configured fields, and stores the answer under the target field. */
final class UcphraseProcessor extends AbstractProcessor {
    static final String TYPE = "ucphrase";

    private final Forwarder forwarder;
    private final ThreadContext threadContext;
    private final Forwarder.Route route;
    private final boolean failClosed;

    UcphraseProcessor(
        String tag, String description, Map<String, Object> config, Forwarder forwarder, ThreadContext threadContext) {
        super(tag, description);
        this.forwarder = forwarder;
        this.threadContext = threadContext;
        List<Object> fields = ConfigurationUtils.readList(TYPE, tag, config, "fields");
        if (fields.isEmpty() || !fields.stream().allMatch(String.class::isInstance)) {
            throw ConfigurationUtils.newConfigurationException(TYPE, tag, "fields", "must list the names of text fields");
        }
        this.route = new Forwarder.Route(
            ConfigurationUtils.readOptionalStringProperty(TYPE, tag, config, "index"),
            fields.stream().map(String.class::cast).toList(),
            ConfigurationUtils.readStringProperty(TYPE, tag, config, "target", "ucphrase"));
        this.failClosed = ConfigurationUtils.readBooleanProperty(TYPE, tag, config, "fail_closed", false);
    }

    @Override
    public String getType() {
        return TYPE;
    }

    /** Elasticsearch asks this; OpenSearch has no such method. */
    public boolean isAsync() {
        return true;
    }

    @Override
    public IngestDocument execute(IngestDocument document) {
        throw new UnsupportedOperationException("the ucphrase processor is asynchronous");
    }

    @Override
    public void execute(IngestDocument document, BiConsumer<IngestDocument, Exception> handler) {
        Map<String, Object> source = document.getSourceAndMetadata();
        // The answer comes on another thread, which must carry on with the caller's privileges.
        var callersContext = threadContext.newRestorableContext(false);
        BiConsumer<Object, String> finish = (enrichment, problem) -> {
            try (var restored = callersContext.get()) {
                if (problem == null) {
                    source.put(route.target(), enrichment);
                } else if (failClosed) {
                    handler.accept(null, new IllegalStateException("ucphrase: " + problem));
                    return;
                }
                handler.accept(document, null);
            }
        };
        Object old = source.get(route.target());
        if (old != null && !(old instanceof Map<?, ?> map && map.containsKey("text_hash"))) {
            finish.accept(null, "the document has a field '" + route.target() + "' of its own.");
            return;
        }
        source.remove(route.target()); // It may describe an earlier text.
        byte[] json;
        try {
            json = Json.write(forwarded(source));
        } catch (IOException | IllegalArgumentException error) {
            finish.accept(null, "the document cannot be written as JSON.");
            return;
        }
        forwarder.submit(route, json, failClosed, finish);
    }

    /** A path such as dc.title may be spelt as one key or as nested objects. */
    private Map<String, Object> forwarded(Map<String, Object> source) {
        Map<String, Object> chosen = new HashMap<>();
        for (String key : source.keySet()) {
            for (String field : route.fields()) {
                if (field.equals(key) || field.startsWith(key + ".") || key.startsWith(field + ".")) {
                    chosen.put(key, source.get(key));
                }
            }
        }
        return chosen;
    }
}
