/* Dealers are handed out in rotation, so their chains are alike even if one thread deals. */
#include "dealers.h"

#include "array.h"
#include "team.h"

#define LEAST_BLOCK (DEALER_LEAST_BYTES - sizeof(open_bin))
#define LARGEST_BLOCK (64 * KIB)

weir_status dealers_open(dealers *dealers, arena *arena, uint64_t bytes, weir_error *error) {
    uint64_t bins = dealers->bins;
    unsigned count =
        team_size(arena->context, bytes, sizeof(dealer) + bins * DEALER_GOOD_BYTES, UINT64_MAX);
    uint64_t share = MAX(bytes / count, sizeof(dealer) + bins * DEALER_LEAST_BYTES);
    uint64_t block_bytes = MIN((share - sizeof(dealer)) / bins - sizeof(open_bin), LARGEST_BLOCK);
    block_bytes -= block_bytes % LEAST_BLOCK;
    dealers->each = arena_take(arena, count, sizeof(dealer));
    open_bin *open = arena_take(arena, count * bins, sizeof *open);
    uint8_t *blocks = arena_take(arena, count * bins, block_bytes);
    TRY(arena_check(arena, error));
    for (; dealers->count < count; open += bins, blocks += bins * block_bytes)
        dealers->each[dealers->count++] = (dealer){PTHREAD_MUTEX_INITIALIZER, open, blocks,
                                                   block_bytes, .shuffle = &dealers->shuffle};
    return WEIR_OK;
}

dealer *dealers_lock(dealers *dealers) {
    unsigned first = dealers->next++ % dealers->count;
    for (unsigned i = 0; i < dealers->count; i++) {
        dealer *dealer = &dealers->each[(first + i) % dealers->count];
        if (pthread_mutex_trylock(&dealer->lock) == 0)
            return dealer;
    }
    pthread_mutex_lock(&dealers->each[first].lock);
    return &dealers->each[first];
}

weir_status dealer_write(dealer *dealer, uint64_t bin, void *block, size_t bytes,
                         weir_error *error) {
    shuffle_link last = dealer->bins[bin].last;
    TRY(shuffle_write(dealer->shuffle, &last, block, bytes, error));
    dealer->bins[bin].last = last;
    dealer->bins[bin].filed += bytes;
    return WEIR_OK;
}

uint64_t dealers_bytes(const dealers *dealers, uint64_t bin) {
    uint64_t bytes = 0;
    for (unsigned i = 0; i < dealers->count; i++)
        bytes += dealers->each[i].bins[bin].used + dealers->each[i].bins[bin].filed;
    return bytes;
}

typedef struct draining {
    dealers *dealers;
    uint64_t bin;
    bool keeps;
    block_visitor *visitor;
    void *data;
} draining;

/* Takes a dealer's open block and then its chain. `taken` gets the bytes of the records, which are
 * 0 at the end, and how many came before them. */
static weir_status take_block(const draining *job, dealer *dealer, uint8_t *block, open_bin *taken,
                              weir_error *error) {
    open_bin *rest = &dealer->rest;
    if (!dealer->draining) {
        *rest = dealer->bins[job->bin];
        dealer->bins[job->bin] = job->keeps ? *rest : (open_bin){0};
        dealer->draining = true;
        memcpy(block, dealer->blocks + job->bin * dealer->block_bytes, LINK_BYTES + rest->used);
    }
    if (rest->used == 0 && rest->last.bytes > 0) {
        shuffle_link link = rest->last;
        rest->last.bytes = 0; /* so that a failure ends the chain */
        TRY(shuffle_read(dealer->shuffle, link, block, error));
        if (!job->keeps)
            shuffle_give_back(dealer->shuffle, link);
        memcpy(&rest->last, block, LINK_BYTES);
        rest->filed -= rest->used = link.bytes;
    }
    *taken = *rest;
    rest->used = 0;
    return WEIR_OK;
}

static weir_status drain_task(team *team, unsigned worker, void *data, weir_error *error) {
    (void)team;
    const draining *job = data;
    _Alignas(16) uint8_t block[SHUFFLE_LARGEST_BLOCK];
    for (unsigned done = 0, count = job->dealers->count; done < count;) {
        dealer *dealer = &job->dealers->each[(worker + done) % count];
        open_bin taken = {0};
        pthread_mutex_lock(&dealer->lock);
        weir_status status = take_block(job, dealer, block, &taken, error);
        pthread_mutex_unlock(&dealer->lock);
        TRY(status);
        if (taken.used > 0)
            TRY(job->visitor(job->data, block + LINK_BYTES, taken.filed, taken.used, error));
        done += taken.last.bytes == 0;
    }
    return WEIR_OK;
}

weir_status dealers_drain(dealers *dealers, uint64_t bin, bool parallel, bool keeps,
                          block_visitor *visitor, void *data, weir_error *error) {
    weir_context *context = dealers->shuffle.context;
    draining job = {dealers, bin, keeps, visitor, data};
    for (unsigned i = 0; i < dealers->count; i++)
        dealers->each[i].draining = false;
    unsigned workers =
        array_workers(context, parallel ? dealers_bytes(dealers, bin) / LARGEST_BLOCK : 1);
    return workers > 1 ? team_offer(context, workers, drain_task, &job, error)
                       : drain_task(NULL, 0, &job, error);
}
