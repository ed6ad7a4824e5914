package ucphrase;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import ${xcontent}.XContentFactory;
import ${xcontent}.json.JsonXContent;
import org.${server}.common.xcontent.XContentHelper;

/** JSON by the server's own library, so that the plugin bundles none. */
final class Json {
    private Json() {}

    static byte[] write(Object value) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var builder = XContentFactory.jsonBuilder(bytes)) {
            builder.value(value);
        }
        return bytes.toByteArray();
    }

    static Map<String, Object> read(byte[] json) throws IOException {
        try {
            return XContentHelper.convertToMap(JsonXContent.jsonXContent, new ByteArrayInputStream(json), true);
        } catch (RuntimeException error) {
            throw new IOException("its answer is not JSON");
        }
    }
}
