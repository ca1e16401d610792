#include "sim/wildlife/conceive.h"

#include "core/distributions.h"
#include "sim/events.h"
#include "sim/formulas/queries.h"
#include "sim/formulas/scope.h"
#include "sim/genes.h"
#include "sim/wildlife/breeders.h"
#include "sim/wildlife/choices.h"

enum { CHANCE, RATE_A_SEASON };
enum { TRIES = 16 }; /* to hit a male by chance, before all are counted */

/* ---- Fathers: each returns a row, with the same chance for every male at hand, or -1 ---- */

static bool is_mature_male(const es_sim *sim, int32_t row) {
    return (sim->animals.mature[row] != 0) & (sim->animals.sex[row] == ES_MALE);
}

static int32_t male_in_group(const es_sim *sim, int32_t female, es_random *random) {
    es_row_span members = es_members_of(sim, female);
    for (int try = 0; try < es_min_int(TRIES, members.count - 1); try++) {
        int32_t row = members.rows[es_below(random, members.count)];
        if (is_mature_male(sim, row))
            return row;
    }
    int32_t chosen = -1, seen = 0;
    ES_EACH_ROW (row, members)
        if (is_mature_male(sim, row) && es_below(random, ++seen) == 0)
            chosen = row;
    return chosen;
}

static int32_t entries_in(const es_grid *grid, es_window window) {
    int32_t count = 0;
    for (int32_t cell = window.first; cell <= window.last; cell += grid->columns)
        count += grid->start[cell + window.span] - grid->start[cell];
    return count;
}

static int32_t nth_entry(const es_grid *grid, es_window window, int32_t rank) {
    for (int32_t cell = window.first;; cell += grid->columns) {
        if (grid->start[cell] + rank < grid->start[cell + window.span])
            return grid->start[cell] + rank;
        rank -= grid->start[cell + window.span] - grid->start[cell];
    }
}

static int32_t male_within(const es_grid *males, es_vec at, float radius, es_random *random) {
    es_circle c = es_circle_at(males, at, radius);
    for (int32_t try = 0, count = entries_in(males, c.window); try < es_min_int(TRIES, count); try++) {
        int32_t entry = nth_entry(males, c.window, (int32_t)es_below(random, count));
        if (es_distance2((es_vec){males->x[entry], males->y[entry]}, at) <= c.radius2)
            return males->row[entry];
    }
    int32_t chosen = -1;
    for (int32_t seen = 0; es_circle_next(&c);)
        if (es_below(random, ++seen) == 0)
            chosen = males->row[c.entry];
    return chosen;
}

static bool mates_within_radius(const es_sim *sim, int species) {
    return !es_breeds_in_pairs(sim, species) && isfinite(sim->config.wild[species].breeding.radius);
}

static int32_t father_for(const es_sim *sim, int species, int32_t female) {
    es_random random = es_random_for(sim, sim->animals.id[female], ES_FOR_MATE);
    if (mates_within_radius(sim, species))
        return male_within(&sim->wildlife.grid, es_place_of(&sim->animals, female),
                           sim->config.wild[species].breeding.radius, &random);
    return es_breeds_in_pairs(sim, species) ? es_breeder_with(sim, female, ES_MALE)
                                            : male_in_group(sim, female, &random);
}

/* ---- Conceptions ---- */

static es_status conceive(es_sim *sim, int32_t female, int32_t male, int32_t season) {
    const es_animals *a = &sim->animals;
    es_way_of_life *way = &sim->wildlife.ways[a->species[female]];
    a->pregnant[female] = 1;
    a->due[female] = es_now(sim) + way->gestation;
    way->next_birth = es_min_int(way->next_birth, a->due[female]);
    a->conceived_in[female] = season;
    sim->counters.species[a->species[female]].matings++;
    es_log_event(sim, sim->workers, es_animal_event(sim, ES_EVENT_MATING, female, a->id[male]));
    return es_note_sire(sim, female, male);
}

static es_status mate(es_sim *sim, int species, es_row_span females, int32_t season) {
    if (females.count && mates_within_radius(sim, species)) {
        es_row_span males;
        ES_TRY(es_choose(sim, es_animals_of(sim, species), is_mature_male, &males));
        ES_TRY(es_index_places(sim, males, sim->config.wild[species].breeding.radius, false));
    }
    ES_EACH_ROW (female, females) {
        int32_t male = father_for(sim, species, female);
        ES_TRY(male < 0 ? ES_OK : conceive(sim, female, male, season));
    }
    return ES_OK;
}

static bool can_conceive(const es_sim *sim, int32_t row) {
    const es_animals *a = &sim->animals;
    return (a->mature[row] != 0) & (a->sex[row] == ES_FEMALE) & !a->pregnant[row] &
           (a->breeder[row] | !es_breeds_in_pairs(sim, a->species[row]));
}

static es_status breed_all_year(es_sim *sim, int species) {
    es_row_span females;
    ES_TRY(es_choose(sim, es_animals_of(sim, species), can_conceive, &females));
    ES_TRY(es_choose_by_rate(sim, sim->wildlife.ways[species].habits.conception, females, ES_FOR_CONCEPTION,
                             &females));
    return mate(sim, species, females, 0);
}

/* `share` is the part of the season that lies within this step. */
static es_status breed_in_season(es_sim *sim, int species, int32_t season, double share) {
    es_program *program = sim->wildlife.ways[species].habits.conception;
    es_row_span females;
    es_fill_vacancies(sim, species, true);
    ES_TRY(es_choose(sim, es_animals_of(sim, species), can_conceive, &females));
    if (females.count == 0)
        return ES_OK;
    ES_TRY(es_compute(sim, program, females));
    ES_TRY(es_check_selected(sim, program, CHANCE, 0, 1, "from 0 to 1"));
    int32_t *rows = sim->formulas.selection.rows.items, kept = 0;
    for (int32_t i = 0; i < females.count; i++) {
        es_random random = {
            es_key(es_random_for(sim, sim->animals.id[rows[i]], ES_FOR_CONCEPTION).counter, season)};
        if (sim->animals.conceived_in[rows[i]] != season &&
            es_fires(es_fine_uniform(&random), es_selected_values(sim, RATE_A_SEASON)[i] * share))
            rows[kept++] = rows[i];
    }
    return mate(sim, species, (es_row_span){rows, kept}, season);
}

/* ---- Seasons ---- */

/* The simulated time at which a day of a year begins. */
static double time_of(const es_sim *sim, int64_t year, int month_day) {
    return (double)(es_days_before(year) + es_days_until(year, month_day)) * ES_DAY - sim->formulas.start;
}

/* Of the season that begins in that year. */
static double share_in_step(const es_sim *sim, es_season season, int64_t year) {
    double begin = time_of(sim, year, season.first),
           end = time_of(sim, year + (season.last < season.first), season.last + 1);
    double overlap = fmin(end, es_time(sim)) - fmax(begin, es_seconds(sim, sim->counters.steps - 1));
    return overlap > 1e-3 ? overlap / (end - begin) : 0; /* less is rounding */
}

static es_status breed_in_seasons(es_sim *sim, int species) {
    const es_habits *habits = &sim->wildlife.ways[species].habits;
    int64_t first = es_moment_of(sim, sim->counters.steps - 1).year - 1,
            last = es_moment_of(sim, sim->counters.steps).year;
    for (int64_t year = first; year <= last; year++)
        for (int i = 0; i < habits->season_count; i++) {
            double share = share_in_step(sim, habits->seasons[i], year);
            int32_t number = (int32_t)(year % 100000000) * ES_MAX_SEASONS + i + 1;
            ES_TRY(share > 0 ? breed_in_season(sim, species, number, share) : ES_OK);
        }
    return ES_OK;
}

es_status es_conceive(es_sim *sim) {
    ES_TRY(es_update_groups(sim));
    for (int s = 0; s < sim->config.species_count; s++) {
        const es_habits *habits = &sim->wildlife.ways[s].habits;
        if (habits->conception)
            ES_TRY(habits->season_count ? breed_in_seasons(sim, s) : breed_all_year(sim, s));
    }
    return ES_OK;
}
