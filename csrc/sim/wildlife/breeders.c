#include "sim/wildlife/breeders.h"

#include "sim/wildlife/roster.h"

static void fill(const es_sim *sim, es_group *group, int sex) {
    const es_animals *a = &sim->animals;
    int32_t *oldest = &group->breeders[sex];
    if (*oldest >= 0)
        return;
    ES_EACH_ROW (row, es_members_of(sim, group))
        if (a->mature[row] && a->sex[row] == sex && (*oldest < 0 || es_is_older(a, row, *oldest)))
            *oldest = row;
    if (*oldest >= 0)
        a->breeder[*oldest] = 1;
}

void es_fill_vacancies(const es_sim *sim, int species, bool in_season) {
    const es_habits *habits = &sim->wildlife.ways[species].habits;
    bool all = in_season || (habits->conception && habits->season_count == 0);
    ES_EACH_ROW (leader, es_breeds_in_pairs(sim, species) ? es_leaders_of(sim, species) : (es_some){0})
        if (all || sim->animals.group_size[leader] == 1) {
            fill(sim, es_group_of(sim, leader), ES_FEMALE);
            fill(sim, es_group_of(sim, leader), ES_MALE);
        }
}

es_status es_update_groups(es_sim *sim) {
    ES_TRY(es_update_roster(sim));
    for (int s = 0; s < sim->config.species_count; s++)
        es_fill_vacancies(sim, s, false);
    return ES_OK;
}
