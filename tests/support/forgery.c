/* The checksums as docs/store-format.md defines them, without the library's code. */
#include "forgery.h"

#include "arithmetic.h"

#include <string.h>
#include <xxhash.h>

uint64_t forgery_place(const store_header *header, section section, uint64_t offset) {
    uint64_t checksums = section == SECTION_TILES ? 0 : offset / PAGE_PAYLOAD;
    return header->sections[section].first_page * PAGE_BYTES + offset + 8 * checksums;
}

/* The extent at `offset` in the tile table, whose words may lie in two pages. */
static void seal_extent(uint8_t *store, size_t size, const store_header *header, uint64_t offset) {
    uint64_t places[3], start = 0, bytes = 0;
    for (size_t word = 0; word < LENGTH(places); word++) {
        places[word] = forgery_place(header, SECTION_TILE_TABLE, offset + 8 * word);
        if (places[word] >= size)
            return;
    }
    memcpy(&start, store + places[0], sizeof start);
    memcpy(&bytes, store + places[1], sizeof bytes);
    if (start > size || bytes > size - start)
        return;
    uint64_t checksum = XXH3_64bits(store + start, bytes);
    memcpy(store + places[2], &checksum, sizeof checksum);
}

void forgery_seal(uint8_t *store, size_t size) {
    store_header header;
    memcpy(&header, store, sizeof header);
    uint64_t table_bytes = MIN(header.sections[SECTION_TILE_TABLE].bytes, size);
    for (uint64_t offset = 0; offset < table_bytes; offset += sizeof(tile_entry)) {
        seal_extent(store, size, &header, offset + offsetof(tile_entry, arcs));
        seal_extent(store, size, &header, offset + offsetof(tile_entry, weights));
    }
    for (uint64_t number = 0; number < size / PAGE_BYTES; number++) {
        uint8_t *page = store + number * PAGE_BYTES;
        if (number >= header.sections[SECTION_TILES].first_page && number > 0 &&
            number < header.sections[SECTION_LISTS].first_page)
            continue;
        uint64_t checksum = XXH3_64bits(page, PAGE_PAYLOAD) ^ number;
        memcpy(page + PAGE_PAYLOAD, &checksum, sizeof checksum);
    }
}
