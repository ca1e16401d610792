#include "sim/actor.h"

static inline es_search in_view(const es_actor *self, const es_table *table, uint64_t kinds) {
    int32_t own_row = table == &self->animals->table ? self->row : -1;
    return (es_search){
        .at = self->at, .radius = self->vision, .kinds = kinds, .self = own_row, .ids = es_ids(table)};
}

static es_hit nearest_reachable(const es_actor *self, const es_index *index, const es_search *search) {
    es_hit hit = ES_NO_HIT;
    do
        hit = es_grid_nearest(&index->grid, search, hit);
    while (hit.row >= 0 && !es_way_clear(self, hit.at));
    return hit;
}

es_hit es_see_predator(const es_actor *self) {
    if (!(self->tags & self->traits->predator_tags))
        return ES_NO_HIT;
    es_search search = in_view(self, &self->animals->table, self->traits->predators);
    search.radius = es_min(
        es_gene_or(self->animals->flight_distance, self->row, self->species->flight_distance), self->vision);
    return es_grid_nearest(&self->sim->animal_index.grid, &search, ES_NO_HIT);
}

es_hit es_see_prey(const es_actor *self) {
    if (!(self->tags & self->traits->prey_tags))
        return ES_NO_HIT;
    es_search search = in_view(self, &self->animals->table, self->species->hunts);
    return nearest_reachable(self, &self->sim->animal_index, &search);
}

es_hit es_see_partner(const es_actor *self) {
    int species = self->animals->species[self->row],
        variant = es_partner_variant(self->animals->sex[self->row]);
    if (!(self->tags & ES_TAG_BIT(ES_TAG(species, variant))))
        return ES_NO_HIT;
    es_search search = in_view(self, &self->animals->table, UINT64_C(1) << species);
    search.variant = variant;
    return nearest_reachable(self, &self->sim->animal_index, &search);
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
    consider(self, &best, ES_FOOD_BERRIES, &sim->bush_index, &sim->bushes.table, self->species->eats_berries);
    consider(self, &best, ES_FOOD_CARROT, &sim->carrot_index, &sim->carrots.table,
             self->species->eats_carrots);
    consider(self, &best, ES_FOOD_CARCASS, &sim->carcass_index, &sim->carcasses.table,
             self->species->scavenges);
    *food = best.food;
    return best.hit;
}
