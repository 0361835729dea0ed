#include "protocol/proxy.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static scn_invite server_at(const char *address) {
    scn_invite server = {0};
    assert_true(scn_invite_set_address(&server, scn_str_of(address), NULL));
    return server;
}

static void exclusions_cover_domains_addresses_and_networks(void **state) {
    (void)state;
    static const struct {
        const char *list;
        const char *server;
        bool excluded;
    } rows[] = {
        {"", "scenes.studio.test", false},
        {"*", "scenes.studio.test", true},
        {"a.test, Studio.test", "scenes.studio.test", true},
        {".studio.test", "studio.test", true},
        {"*.studio.test", "scenes.studio.test", true},
        {"udio.test", "scenes.studio.test", false},
        {"studio.test:7420", "studio.test:7420", true},
        {"studio.test:443", "studio.test:7420", false},
        {"10.1.2.3", "10.1.2.3", true},
        {"10.0.0.0/15", "10.1.2.3", true},
        {"10.0.0.0/16", "10.1.2.3", false},
        {"10.0.0.0/33", "10.0.0.0", false},
        {"fd00::/8", "[fd12::1]", true},
        {"0:0::1", "[::1]", true},
        {"[::1]:7420", "[::1]:7420", true},
    };
    for (size_t i = 0; i < SCN_COUNT(rows); i++) {
        scn_invite server = server_at(rows[i].server);
        if (scn_proxy_is_excluded(scn_str_of(rows[i].list), &server) != rows[i].excluded) {
            fail_msg("%s under %s", rows[i].server, rows[i].list);
        }
    }
}

static void a_url_gives_host_port_and_credentials(void **state) {
    (void)state;
    scn_proxy proxy;
    assert_true(scn_proxy_parse(SCN_STR("http://a:b%40@[::1]/"), &proxy, NULL));
    assert_string_equal(proxy.address.host, "::1");
    assert_int_equal(proxy.address.port, 80);
    assert_string_equal(proxy.credentials, "YTpiQA==");
    assert_true(scn_proxy_parse(SCN_STR("gate.test:3128"), &proxy, NULL));
    assert_int_equal(proxy.address.port, 3128);
    assert_false(scn_proxy_parse(SCN_STR("socks5://gate.test"), &proxy, NULL));
}

static void a_proxy_elsewhere_is_not_asked_for_this_machine(void **state) {
    (void)state;
    scn_proxy elsewhere = {.address = server_at("gate.test")};
    scn_proxy here = {.address = server_at("localhost")};
    scn_invite local = server_at("127.0.0.1");
    scn_invite remote = server_at("studio.test");
    assert_false(scn_proxy_can_reach(&elsewhere, &local));
    assert_true(scn_proxy_can_reach(&elsewhere, &remote));
    assert_true(scn_proxy_can_reach(&here, &local));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exclusions_cover_domains_addresses_and_networks),
        cmocka_unit_test(a_url_gives_host_port_and_credentials),
        cmocka_unit_test(a_proxy_elsewhere_is_not_asked_for_this_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
