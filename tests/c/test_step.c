/* Whole steps with every rule on, chiefly so that the sanitizers see them. */
#include "landscape.h"

#include "core/buffer.h"
#include "sim/sim.h"

#include <string.h>

enum { SPECIES = 3, GENES = ES_MODEL_GENES + 1 };

static es_species species(int64_t count, uint64_t hunts) {
    return (es_species){.count = count,
                        .hunts = hunts,
                        .scavenges = hunts,
                        .eats_berries = !hunts,
                        .eats_carrots = true,
                        .inherits_memory = true,
                        .water_memory = 5,
                        .food_memory = 2,
                        .sense_every = 1,
                        .endurance = 2,
                        .reach = 1,
                        .carcass_value = 30,
                        .pause = 1,
                        .agility = 6,
                        .mutation_rate = 0.1f,
                        .mutation_sd = 0.1f,
                        .lifespan = 40,
                        .lifespan_spread = 0.5f,
                        .litter_size = 2.5f,
                        .mating_cooldown = 1,
                        .attack_failure = 0.2f,
                        .flight_distance = INFINITY,
                        .chase_time = 5,
                        .newborn_carcass_share = 0.5f,
                        .growth_time = INFINITY};
}

static const es_config *busy_config(void) {
    static const float RANGES[GENES][2] = {{0.5f, 1}, {5, 40}, {1, 2}, {5, 40}, {4, 14},
                                           {2, 6},    {3, 12}, {1, 5}, {0, 1}};
    static es_gene genes[SPECIES * GENES];
    static es_config config = {.dt = 0.1,
                               .max_animals = 100000,
                               .rules = {1.5f, 1.3f, 0.5f, 50, 1.5f, 5, 20, 10, 8, 20, 45, 4, 2, 1},
                               .bushes = {2500, 2, 34, 5, 4, {1, 3}, 0},
                               .carrots = {2500, 50, 2, 30},
                               .grass = {{1, 4}, {30, 49}, 0.1f, 0.001f, 5, 8},
                               .carcass_decay = 2,
                               .species_count = SPECIES,
                               .gene_count = GENES,
                               .genes = genes,
                               .gene_names = {"hunger_rate", "hunger_threshold", "thirst_rate",
                                              "thirst_threshold", "vision", "speed", "gestation", "maturity",
                                              "tint"}};
    for (int i = 0; i < SPECIES * GENES; i++) {
        const float *range = RANGES[i % GENES];
        genes[i] = (es_gene){.low = range[0], .high = range[1], .count = 2, .values = {range[0], range[1]}};
    }
    config.species[0] = species(3500, 0);
    config.species[1] = species(1200, 0);
    config.species[1].eats_grass = config.species[1].gaussian_mutation = true;
    config.species[1].sense_every = 2;
    config.species[2] = species(150, 3);
    return &config;
}

static uint64_t digest_after_steps(const es_terrain *terrain, es_execution execution, bool recorded) {
    es_sim *sim = NULL;
    ck_assert_int_eq(es_sim_create(busy_config(), terrain, 1, &sim), ES_OK);
    ck_assert_int_eq(es_sim_set_execution(sim, &execution), ES_OK);
    ck_assert_int_eq(es_sim_populate(sim), ES_OK);
    ck_assert_int_eq(es_sim_workers(sim), execution.threads);
    es_recording all = {.counts = 3, .frames = 7, .genes = 9, .events = 63, .pedigree = true};
    ck_assert_int_eq(recorded ? es_record_start(sim, &all) : ES_OK, ES_OK);
    while (sim->counters.steps < 260) {
        ck_assert_int_eq(es_sim_step(sim, 260 - sim->counters.steps, 100), ES_OK);
        es_record_clear(sim);
    }
    const es_tally *prey = &sim->counters.species[0];
    ck_assert(prey->births > 100 && prey->deaths[ES_CAUSE_PREDATION] > 10 && prey->deaths[ES_CAUSE_AGE] > 10);
    uint64_t digest = es_sim_digest(sim);
    es_sim_destroy(sim);
    return digest;
}

START_TEST(the_way_of_computing_changes_nothing) {
    es_terrain *terrain = make_terrain(8, 0.02f);
    uint64_t reference = digest_after_steps(terrain, (es_execution){1, false, false}, false);
    ck_assert_uint_eq(digest_after_steps(terrain, (es_execution){3, true, true}, true), reference);
    es_terrain_destroy(terrain);
}
END_TEST

START_TEST(a_view_outlives_steps_and_its_simulation) {
    es_terrain *terrain = make_terrain(8, 0);
    es_sim *sim = NULL;
    ck_assert_int_eq(es_sim_create(busy_config(), terrain, 1, &sim), ES_OK);
    ck_assert_int_eq(es_sim_populate(sim), ES_OK);
    float *view = es_table_view(es_sim_table(sim, 0), 1), before[1000];
    ck_assert_ptr_eq(view, sim->animals.x);
    memcpy(before, view, sizeof before);
    ck_assert_int_eq(es_sim_step(sim, 20, 100), ES_OK);
    ck_assert_mem_ne(sim->animals.x, before, sizeof before);
    es_sim_destroy(sim);
    ck_assert_mem_eq(view, before, sizeof before);
    ck_assert(!es_buffer_shared(view));
    es_view_release(view);
    es_terrain_destroy(terrain);
}
END_TEST

START_TEST(a_bad_config_is_refused) {
    es_terrain *terrain = make_terrain(8, 0);
    static es_config bad;
    bad = *busy_config();
    bad.dt = _i == 0 ? NAN : bad.dt;
    bad.species_count = _i == 1 ? ES_MAX_SPECIES + 1 : SPECIES;
    bad.species[0].sense_every = _i != 2;
    bad.species[1].water_memory = _i == 3 ? -1 : 5;
    bad.bushes.growth[0] = _i == 4 ? 9 : 1;
    es_sim *sim = NULL;
    ck_assert_int_eq(es_sim_create(&bad, terrain, 1, &sim), ES_ERROR_VALUE);
    ck_assert_ptr_null(sim);
    es_terrain_destroy(terrain);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_way_of_computing_changes_nothing);
    tcase_add_test(tests, a_view_outlives_steps_and_its_simulation);
    tcase_add_loop_test(tests, a_bad_config_is_refused, 0, 5);
}
