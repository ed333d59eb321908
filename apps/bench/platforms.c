/* Lists and names the platforms: weir with each setting, and each peer with each budget. */
#include "contest.h"

#include <stdarg.h>
#include <string.h>

static void add_word(platform *platform, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

static void add_word(platform *platform, const char *format, ...) {
    size_t length = strlen(platform->name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(platform->name + length, sizeof platform->name - length, format, arguments);
    va_end(arguments);
}

/* A name tells what sets a platform apart from the others. */
static void add_own_platform(bench *bench, const bench_setting *setting) {
    platform *platform = &bench->platforms[bench->platform_count++];
    *platform = (struct platform){"weir", bench->peers, true, *setting};
    bool budgets = false, devices = strcmp(setting->device, "auto") != 0, threads = false;
    for (size_t i = 0; i < bench->options->setting_count; i++) {
        budgets |= bench->options->settings[i].memory != setting->memory;
        threads |= bench->options->settings[i].threads != setting->threads;
    }
    if (devices)
        add_word(platform, " %.64s", setting->device);
    if (budgets)
        add_word(platform, " %s", report_spell((double)setting->memory, UNIT_BYTES).text);
    if (threads)
        add_word(platform, " %u thread%s", setting->threads, setting->threads == 1 ? "" : "s");
}

bool takes_budget(const json_t *words) {
    return words_use(words, "memory") || words_use(words, "memory_gib");
}

/* The budget that a peer is given in place of `memory`, or 0 if it takes none. */
static uint64_t budget_of(const peer *peer, uint64_t memory) {
    if (peer_uses(peer, "memory_gib") || words_use(peer->prepare, "memory_gib"))
        return (((memory - 1) >> 30) + 1) << 30;
    return peer_uses(peer, "memory") || takes_budget(peer->prepare) ? memory : 0;
}

/* A peer gets the most threads that weir does, and each of its budgets. */
static void add_peer_platforms(bench *bench, const peer *peer) {
    const bench_options *options = bench->options;
    uint32_t threads = 0;
    for (size_t i = 0; i < options->setting_count; i++)
        threads = options->settings[i].threads > threads ? options->settings[i].threads : threads;
    platform *first = &bench->platforms[bench->platform_count], *end = first;
    for (size_t i = 0; i < options->setting_count; i++) {
        uint64_t budget = budget_of(peer, options->settings[i].memory);
        platform *same = first;
        while (same < end && same->setting.memory != budget)
            same++;
        if (same == end)
            *end++ = (platform){.peer = peer, .setting = {NULL, budget, threads}};
    }
    for (platform *platform = first; platform < end; platform++, bench->platform_count++) {
        add_word(platform, "%s", peer->name);
        if (end - first > 1)
            add_word(platform, " %s",
                     report_spell((double)platform->setting.memory, UNIT_BYTES).text);
    }
}

/* Two builds of one peer, say, have the same name. */
static void number_namesakes(bench *bench) {
    for (size_t later = bench->platform_count; later-- > 0;) {
        size_t namesakes = 0;
        for (size_t i = 0; i < later; i++)
            namesakes += strcmp(bench->platforms[i].name, bench->platforms[later].name) == 0;
        if (namesakes > 0)
            add_word(&bench->platforms[later], " (%zu)", namesakes + 1);
    }
}

weir_status platforms_list(bench *bench, weir_error *error) {
    const bench_options *options = bench->options;
    TRY(peer_load_own(&bench->peers[bench->peer_count++], error));
    for (size_t i = 0; i < options->setting_count; i++)
        add_own_platform(bench, &options->settings[i]);
    for (size_t i = 0; i < options->peers.count; i++) {
        peer *peer = &bench->peers[bench->peer_count++];
        TRY(peer_load(options->peers.texts[i], peer, error));
        add_peer_platforms(bench, peer);
    }
    number_namesakes(bench);
    return WEIR_OK;
}
