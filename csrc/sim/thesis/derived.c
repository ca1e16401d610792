#include "sim/thesis/derived.h"

#include "sim/thesis/decide.h"

static uint32_t tags_of(uint64_t species) {
    uint32_t tags = 0;
    for (int s = 0; s < ES_MAX_SPECIES; s++)
        if (species >> s & 1)
            tags |= 7u * ES_TAG_BIT(ES_TAG(s, 0));
    return tags;
}

static float far_sight(const es_config *c, int species) {
    const es_gene *vision = &c->genes[species * c->gene_count + ES_GENE_vision];
    float farthest = c->species[species].mutation_rate > 0 ? vision->high : 0;
    for (int v = 0; v < vision->count; v++)
        farthest = es_max(farthest, vision->values[v]);
    return farthest;
}

static es_watchlist watchlist_of(const es_config *c, int species) {
    es_watchlist watchlist = {.prey_tags = tags_of(c->species[species].diet.hunts),
                              .carrion_tags = tags_of(c->species[species].diet.scavenges),
                              .far_sight = far_sight(c, species)};
    for (int other = 0; other < c->species_count; other++)
        watchlist.predators |= (c->species[other].diet.hunts >> species & 1) << other;
    if (!c->species[species].flees_own_kind)
        watchlist.predators &= ~(UINT64_C(1) << species);
    watchlist.predator_tags = tags_of(watchlist.predators);
    for (int sex = ES_FEMALE; sex <= ES_MALE; sex++)
        for (int drive = ES_IDLE; drive <= ES_LOOKING_FOR_WATER; drive++)
            watchlist.interest[drive][sex] = es_tags_of_interest(&watchlist, species, drive, sex);
    return watchlist;
}

void es_derive_from_config(es_sim *sim) {
    const es_config *c = &sim->config;
    const es_rasters *rasters = &sim->terrain->rasters;
    sim->thesis.water_slots = es_water_memory_width(c) / 2;
    sim->thesis.food_slots = es_food_memory_width(c) / 2;
    sim->thesis.patch_cells = (int32_t)es_clamp(c->grass.patch_size / rasters->cell_size + 0.5f, 1, 1 << 15);
    sim->thesis.patch_columns = (rasters->columns - 1) / sim->thesis.patch_cells + 1;
    sim->thesis.all_sense_always = true;
    sim->thesis.some_age = false;
    for (int s = 0; s < c->species_count; s++) {
        sim->thesis.watchlists[s] = watchlist_of(c, s);
        sim->thesis.all_sense_always &= c->species[s].sense_every == 1;
        sim->thesis.some_age |= isfinite(c->species[s].lifespan) != 0;
    }
}
