package ucphrase;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.security.AccessController;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.util.Map;
import java.util.function.Consumer;

/** One blocking call. HttpURLConnection needs no threads, and so no permission to start them. */
final class ServiceClient {
    record Answer(int status, Map<String, Object> body) {}

    private final URL url;
    private final String token;

    ServiceClient(String address, String token) {
        try {
            URI uri = new URI(address.replaceAll("/+$", "") + "/tag");
            if (uri.getHost() == null || uri.getUserInfo() != null || !String.valueOf(uri.getScheme()).matches("https?")) {
                throw new URISyntaxException("", "");
            }
            this.url = uri.toURL();
        } catch (URISyntaxException | IOException error) {
            throw new IllegalArgumentException("ucphrase.service.url must look like http://127.0.0.1:8642, with no password");
        }
        if (!token.matches("[ -~]*")) {
            throw new IllegalArgumentException("ucphrase.service.token must be printable ASCII");
        }
        this.token = token;
    }

    String address() {
        return url.getProtocol() + "://" + url.getAuthority();
    }

    /** Writing has no time-out of its own, so onOpen is given a way to break the call off. */
    @SuppressWarnings("removal")
    Answer post(byte[] body, int timeoutMillis, Consumer<Runnable> onOpen) throws IOException {
        PrivilegedExceptionAction<Answer> call = () -> {
            var connection = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
            onOpen.accept(connection::disconnect);
            connection.setConnectTimeout(timeoutMillis);
            connection.setReadTimeout(timeoutMillis);
            connection.setInstanceFollowRedirects(false);
            connection.setUseCaches(false);
            connection.setDoOutput(true);
            connection.setRequestProperty("Content-Type", "application/json");
            if (!token.isEmpty()) {
                connection.setRequestProperty("Authorization", "Bearer " + token);
            }
            try (OutputStream out = connection.getOutputStream()) {
                out.write(body);
            }
            int status = connection.getResponseCode();
            try (InputStream in = status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
                return new Answer(status, in == null ? Map.of() : Json.read(in.readAllBytes()));
            }
        };
        try {
            return AccessController.doPrivileged(call);
        } catch (PrivilegedActionException error) {
            throw (IOException) error.getCause();
        }
    }
}
