#include "sim/thesis/senses.h"

#include <string.h>

static inline es_search in_view(const es_actor *self, const es_table *table, uint64_t kinds) {
    return (es_search){
        .at = self->at, .radius = self->vision, .kinds = kinds, .self = -1, .ids = es_ids(table)};
}

static inline es_search others_in_view(const es_actor *self, uint64_t species) {
    es_search search = in_view(self, &self->animals->table, species);
    search.self = self->row;
    return search;
}

static es_hit nearest_reachable(const es_actor *self, const es_index *index, const es_search *search) {
    es_hit hit = ES_NO_HIT;
    do
        hit = es_grid_nearest(&index->grid, search, hit);
    while (hit.row >= 0 && !es_way_clear(self, hit.at));
    return hit;
}

es_hit es_see_predator(const es_actor *self) {
    if (!(self->tags & self->watchlist->predator_tags))
        return ES_NO_HIT;
    es_search search = others_in_view(self, self->watchlist->predators);
    search.radius = es_min(
        es_gene_or(self->animals->flight_distance, self->row, self->species->flight_distance), self->vision);
    return es_grid_nearest(&self->sim->thesis.animal_index.grid, &search, ES_NO_HIT);
}

es_hit es_see_prey(const es_actor *self) {
    if (!(self->tags & self->watchlist->prey_tags))
        return ES_NO_HIT;
    es_search search = others_in_view(self, self->species->diet.hunts);
    return nearest_reachable(self, &self->sim->thesis.animal_index, &search);
}

es_hit es_see_partner(const es_actor *self) {
    int species = self->animals->species[self->row],
        variant = es_partner_variant(self->animals->sex[self->row]);
    if (!(self->tags & ES_TAG_BIT(ES_TAG(species, variant))))
        return ES_NO_HIT;
    es_search search = others_in_view(self, UINT64_C(1) << species);
    search.variant = variant;
    return nearest_reachable(self, &self->sim->thesis.animal_index, &search);
}

static void scan(const es_sim *sim, const es_block *b, const es_subset *rows, const es_index *index,
                 uint32_t *tags) {
    const es_animals *a = &sim->animals;
    float x[ES_BLOCK], y[ES_BLOCK], vision[ES_BLOCK];
    if (rows->count <= 0)
        return;
    for (int k = 0; k < rows->count; k++) {
        int32_t row = b->first + rows->index[k];
        x[k] = a->x[row];
        y[k] = a->y[row];
        vision[k] = a->vision[row];
    }
    es_grid_scan(&index->grid, rows->count, x, y, vision, tags);
}

/* Those who flee will search in any case, so in a panic it pays to leave them out. */
void es_scan_animals(const es_sim *sim, es_block *b) {
    const uint8_t *state = sim->animals.state + b->first, *species = sim->animals.species + b->first,
                  *sex = sim->animals.sex + b->first, *involved = sim->thesis.encounters.involved + b->first;
    const int count = b->count;
    uint16_t fleeing = 0;
    for (int i = 0; i < count; i++)
        fleeing += state[i] == ES_FLEEING;
    const bool panic = 4 * fleeing >= count;
    uint8_t scans[ES_BLOCK];
    for (int i = 0; i < count; i++) {
        uint8_t looks = b->senses[i] & involved[i];
        scans[i] = looks & !(panic & (state[i] == ES_FLEEING));
        b->tags[i] = -(uint32_t)looks;
    }
    es_subset rows;
    es_subset_equal(&rows, scans, true, count, sim->execution.vector);
    uint32_t tags[ES_BLOCK];
    scan(sim, b, &rows, &sim->thesis.animal_index, tags);
    for (int k = 0; k < rows.count; k++) {
        int i = rows.index[k];
        b->tags[i] = tags[k];
        b->must_decide[i] |=
            (tags[k] & sim->thesis.watchlists[species[i]].interest[b->drive[i]][sex[i]]) != 0;
    }
}

typedef struct {
    es_hit hit;
    es_food food;
    const int64_t *id; /* read only in a tie */
} choice;

static void consider(const es_actor *self, choice *best, es_food food, const es_index *index,
                     const es_table *table, uint64_t kinds) {
    if (!kinds || !(self->foods >> food & 1) || table->count == 0)
        return;
    es_search search = in_view(self, table, kinds);
    es_hit hit = nearest_reachable(self, index, &search);
    if (hit.row >= 0 && (best->hit.row < 0 || hit.distance2 < best->hit.distance2 ||
                         (hit.distance2 == best->hit.distance2 && search.ids[hit.row] < *best->id)))
        *best = (choice){hit, food, &search.ids[hit.row]};
}

es_hit es_see_food(const es_actor *self, es_food *food) {
    const es_sim *sim = self->sim;
    choice best = {ES_NO_HIT, ES_FOOD_NONE, NULL};
    consider(self, &best, ES_FOOD_BERRIES, &sim->thesis.bush_index, &sim->bushes.table,
             self->species->diet.eats_berries);
    consider(self, &best, ES_FOOD_CARROT, &sim->thesis.carrot_index, &sim->carrots.table,
             self->species->diet.eats_carrots);
    consider(self, &best, ES_FOOD_CARCASS, &sim->thesis.carcass_index, &sim->carcasses.table,
             self->species->diet.scavenges);
    *food = best.food;
    return best.hit;
}

ES_INLINE uint32_t edible_tags(const es_sim *sim, int species, es_food food) {
    const es_species *s = &sim->config.species[species];
    return food == ES_FOOD_BERRIES  ? s->diet.eats_berries
           : food == ES_FOOD_CARROT ? s->diet.eats_carrots
                                    : sim->thesis.watchlists[species].carrion_tags;
}

ES_INLINE void scan_food(const es_sim *sim, es_block *b, const es_subset *hungry, es_food food,
                         const es_index *index) {
    if (index->grid.count == 0)
        return;
    const uint8_t *species = sim->animals.species + b->first;
    es_subset eaters;
    uint32_t tags[ES_BLOCK];
    int count = 0;
    for (int k = 0; k < hungry->count; k++) {
        eaters.index[count] = hungry->index[k];
        count += edible_tags(sim, species[hungry->index[k]], food) != 0;
    }
    eaters.count = count;
    scan(sim, b, &eaters, index, tags);
    for (int k = 0; k < eaters.count; k++) {
        int i = eaters.index[k];
        bool seen = tags[k] & edible_tags(sim, species[i], food);
        b->foods[i] |= seen << food;
        b->must_decide[i] |= seen;
    }
}

void es_scan_foods(const es_sim *sim, es_block *b) {
    const uint8_t *state = sim->animals.state + b->first;
    uint8_t looks[ES_BLOCK];
    for (int i = 0, count = b->count; i < count; i++) {
        looks[i] = (b->drive[i] == ES_LOOKING_FOR_FOOD) & b->senses[i] & (state[i] != ES_EATING) &
                   (state[i] != ES_FLEEING);
        b->foods[i] = looks[i] ? 0 : ES_ALL_FOODS;
    }
    es_subset hungry;
    es_subset_equal(&hungry, looks, true, b->count, sim->execution.vector);
    scan_food(sim, b, &hungry, ES_FOOD_BERRIES, &sim->thesis.bush_index);
    scan_food(sim, b, &hungry, ES_FOOD_CARROT, &sim->thesis.carrot_index);
    scan_food(sim, b, &hungry, ES_FOOD_CARCASS, &sim->thesis.carcass_index);
}
