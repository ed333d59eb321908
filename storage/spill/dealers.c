/* Dealers are handed out in rotation, so their chains are alike even if one thread deals. */
#include "dealers.h"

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
        dealers->each[dealers->count++] =
            (dealer){PTHREAD_MUTEX_INITIALIZER, open, blocks, block_bytes, &dealers->shuffle};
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
    atomic_uint taken; /* chains */
} draining;

static weir_status drain_chains(team *team, unsigned worker, void *data, weir_error *error) {
    (void)team, (void)worker;
    draining *job = data;
    _Alignas(16) uint8_t block[SHUFFLE_LARGEST_BLOCK];
    for (unsigned number; (number = job->taken++) < job->dealers->count;) {
        dealer *dealer = &job->dealers->each[number];
        pthread_mutex_lock(&dealer->lock);
        open_bin bin = dealer->bins[job->bin];
        dealer->bins[job->bin] = job->keeps ? bin : (open_bin){0};
        memcpy(block, dealer->blocks + job->bin * dealer->block_bytes, LINK_BYTES + bin.used);
        pthread_mutex_unlock(&dealer->lock);
        TRY(bin.used ? job->visitor(job->data, block + LINK_BYTES, bin.filed, bin.used, error)
                     : WEIR_OK);
        for (shuffle_link link = bin.last; link.bytes > 0; memcpy(&link, block, sizeof link)) {
            TRY(shuffle_read(dealer->shuffle, link, job->keeps, block, error));
            TRY(job->visitor(job->data, block + LINK_BYTES, bin.filed -= link.bytes, link.bytes,
                             error));
        }
    }
    return WEIR_OK;
}

weir_status dealers_drain(dealers *dealers, uint64_t bin, bool parallel, bool keeps,
                          block_visitor *visitor, void *data, weir_error *error) {
    draining job = {dealers, bin, keeps, visitor, data, 0};
    uint64_t workers =
        parallel ? MIN(dealers_bytes(dealers, bin) / LARGEST_BLOCK, dealers->count) : 1;
    return workers > 1
               ? team_offer(dealers->shuffle.context, (unsigned)workers, drain_chains, &job, error)
               : drain_chains(NULL, 0, &job, error);
}
