/* Whole steps with every rule on, chiefly so that the sanitizers see them. */
#include "landscape.h"

#include "core/buffer.h"
#include "sim/state.h"

#include <string.h>

enum { SPECIES = 3, GENES = ES_MODEL_GENES + 1 };

static void set_species(es_species *s, int64_t count, uint64_t hunts) {
    s->count = count;
    s->diet = (es_diet){.hunts = hunts, .scavenges = hunts, .eats_berries = !hunts, .eats_carrots = true};
    s->inherits_memory = true;
    s->food_memory = 2;
    s->endurance = 2;
    s->carcass_value = 30;
    s->pause = s->mating_cooldown = 1;
    s->mutation_rate = 0.1f;
    s->lifespan = 40;
    s->lifespan_spread = s->newborn_carcass_share = 0.5f;
    s->litter_size = 2.5f;
    s->attack_failure = 0.2f;
    s->chase_time = 5;
}

static const es_config *busy_config(void) {
    static const float RANGES[GENES][2] = {{0.5f, 1}, {5, 40}, {1, 2}, {5, 40}, {4, 14},
                                           {2, 6},    {3, 12}, {1, 5}, {0, 1}};
    static const char *const NAMES[GENES] = {"hunger_rate",      "hunger_threshold", "thirst_rate",
                                             "thirst_threshold", "vision",           "speed",
                                             "gestation",        "maturity",         "tint"};
    static es_gene genes[SPECIES * GENES];
    static es_config config;
    es_config *defaults = NULL;
    ck_assert_int_eq(es_config_create(ES_THESIS_MODEL, &defaults), ES_OK);
    config = *defaults;
    es_config_destroy(defaults);
    config.rules.eat_rate = 8;
    config.rules.idle_time = 1;
    config.bushes = (es_bush_rules){
        .count = 2500, .start = 5, .growth = {1, 3}, .interval = 2, .capacity = 34, .berry_value = 4};
    config.carrots = (es_carrot_rules){.count = 2500, .rate = 30, .value = 50, .decay = 2};
    config.grass.capacity = 0.1f;
    config.grass.interval = 5;
    config.carcasses.decay = 2;
    for (int i = 0; i < SPECIES * GENES; i++) {
        const float *range = RANGES[i % GENES];
        genes[i] = (es_gene){.low = range[0], .high = range[1], .count = 2, .values = {range[0], range[1]}};
    }
    ck_assert_int_eq(es_config_set_genes(&config, GENES, NAMES, genes), ES_OK);
    config.species_count = SPECIES;
    set_species(&config.species[0], 3500, 0);
    set_species(&config.species[1], 1200, 0);
    config.species[1].diet.eats_grass = true;
    config.species[1].mutation = ES_MUTATE_GAUSSIAN;
    config.species[1].sense_every = 2;
    set_species(&config.species[2], 150, 3);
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
