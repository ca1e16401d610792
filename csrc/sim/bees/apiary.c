#include "sim/bees/apiary.h"

#include "sim/bees/flowers.h"
#include "sim/bees/samples.h"

#include <string.h>

void es_free_apiary(es_sim *sim) {
    es_apiary *apiary = &sim->apiary;
    for (int part = 0; apiary->lists && part < ES_MAX_THREADS; part++)
        free(apiary->lists[part].errands.items);
    void *blocks[] = {apiary->hive_rows, apiary->flower_rows, apiary->blossom_rows,
                      apiary->tags,      apiary->guests,      apiary->lists};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        free(blocks[i]);
    es_grid_free(&apiary->grid);
}

/* The row that holds each of `made` ids from `first` on, or -1. Lower ids are passed over. */
static es_status map_rows(int32_t **map, const int64_t *ids, int32_t rows, int64_t first, int64_t made) {
    free(*map);
    *map = malloc((made + 1) * sizeof **map);
    if (*map == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for the rows of %lld ids", (long long)made);
    memset(*map, -1, made * sizeof **map);
    for (int32_t row = 0; row < rows; row++)
        if (ids[row] >= first)
            (*map)[ids[row] - first] = row;
    return ES_OK;
}

static es_status map_blossoms(es_sim *sim, const int64_t *bushes, int32_t rows) {
    return map_rows(&sim->apiary.blossom_rows, bushes, rows, ES_FIRST_BUSH_ID, sim->counters.bushes_made);
}

/* Each bush has one row of the flowers, of the last plant species, which stands where the bush does. */
static es_status match_blossoms(es_sim *sim) {
    es_flowers *f = &sim->flowers;
    const es_bushes *bushes = &sim->bushes;
    ES_TRY(map_blossoms(sim, bushes->id, bushes->table.count));
    for (int32_t row = f->table.count - 1; row >= 0; row--) {
        if (f->bush[row] < 0)
            continue;
        int32_t bush = sim->apiary.blossom_rows[f->bush[row] - ES_FIRST_BUSH_ID];
        if (bush < 0) {
            ES_TRY(es_remove_flower(sim, row));
            continue;
        }
        f->x[row] = bushes->x[bush];
        f->y[row] = bushes->y[bush];
    }
    ES_TRY(map_blossoms(sim, f->bush, f->table.count));
    for (int32_t bush = 0; bush < bushes->table.count; bush++)
        if (sim->apiary.blossom_rows[bushes->id[bush] - ES_FIRST_BUSH_ID] < 0)
            ES_TRY(es_add_flower(sim, sim->config.plant_count - 1, (es_vec){bushes->x[bush], bushes->y[bush]},
                                 bushes->id[bush]));
    return map_blossoms(sim, f->bush, f->table.count);
}

static es_status index_flowers(es_sim *sim) {
    es_apiary *apiary = &sim->apiary;
    const es_flowers *f = &sim->flowers;
    ES_TRY(map_rows(&apiary->flower_rows, f->id, f->table.count, ES_FIRST_FLOWER_ID,
                    sim->counters.flowers_made));
    free(apiary->tags);
    apiary->tags = malloc(f->table.count + 1);
    free(apiary->guests);
    apiary->guests = calloc(f->table.count + 1, 1);
    if (apiary->tags == NULL || apiary->guests == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for %d flowers", f->table.count);
    for (int32_t row = 0; row < f->table.count; row++)
        apiary->tags[row] = ES_TAG(f->species[row], 0);
    es_points points = {.x = f->x,
                        .y = f->y,
                        .tag = apiary->tags,
                        .count = f->table.count,
                        .width = sim->terrain->width,
                        .height = sim->terrain->height,
                        .radius = sim->config.bees.sight / 2};
    return es_grid_build(&apiary->grid, &points, 1, sim->execution.vector);
}

/* The bees of a hive that is gone go with it. */
static es_status house_bees(es_sim *sim) {
    const es_hives *h = &sim->hives;
    ES_TRY(
        map_rows(&sim->apiary.hive_rows, h->id, h->table.count, ES_FIRST_HIVE_ID, sim->counters.hives_made));
    memset(h->bees, 0, h->table.count * sizeof *h->bees);
    for (int32_t row = sim->bees.table.count - 1; row >= 0; row--)
        if (es_home_of(sim, row) < 0)
            es_table_remove(&sim->bees.table, row);
        else
            h->bees[es_home_of(sim, row)]++;
    return ES_OK;
}

es_status es_rebuild_apiary(es_sim *sim) {
    es_apiary *apiary = &sim->apiary;
    if (apiary->lists == NULL && (apiary->lists = calloc(ES_MAX_THREADS, sizeof *apiary->lists)) == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for the bees");
    ES_TRY(sim->config.hive_count ? match_blossoms(sim) : ES_OK);
    ES_TRY(index_flowers(sim));
    return house_bees(sim);
}
