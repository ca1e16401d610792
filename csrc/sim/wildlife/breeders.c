#include "sim/wildlife/breeders.h"

#include "sim/wildlife/roster.h"

int32_t es_breeder_with(const es_sim *sim, int32_t row, int sex) {
    ES_EACH_ROW (member, es_members_of(sim, row))
        if (sim->animals.breeder[member] && sim->animals.sex[member] == sex)
            return member;
    return -1;
}

static void fill(const es_sim *sim, int32_t leader, int sex) {
    const es_animals *a = &sim->animals;
    int32_t oldest = -1;
    if (es_has_breeder(a, leader, sex))
        return;
    ES_EACH_ROW (row, es_members_of(sim, leader))
        if (a->mature[row] && a->sex[row] == sex && (oldest < 0 || es_is_older(a, row, oldest)))
            oldest = row;
    if (oldest >= 0) {
        a->breeder[oldest] = 1;
        a->breeder_sexes[leader] |= 1 << sex;
    }
}

void es_fill_vacancies(es_sim *sim, int species, bool in_season) {
    const es_habits *habits = &sim->wildlife.ways[species].habits;
    bool all = in_season || (habits->conception && habits->season_count == 0);
    ES_EACH_ROW (leader, es_breeds_in_pairs(sim, species) ? es_leaders_of(sim, species) : (es_row_span){0})
        if (all || sim->animals.group_size[leader] == 1) {
            fill(sim, leader, ES_FEMALE);
            fill(sim, leader, ES_MALE);
        }
}

es_status es_update_groups(es_sim *sim) {
    ES_TRY(es_update_roster(sim));
    for (int s = 0; s < sim->config.species_count; s++)
        es_fill_vacancies(sim, s, false);
    return ES_OK;
}
