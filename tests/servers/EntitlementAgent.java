package org.elasticsearch.entitlement.agent;

import java.lang.instrument.Instrumentation;

/** Stands in for the one jar of Elasticsearch 9 that is not published. */
public class EntitlementAgent {
    public static void agentmain(String name, Instrumentation instrumentation) throws Exception {
        Class.forName(name).getMethod("initialize", Instrumentation.class).invoke(null, instrumentation);
    }
}
