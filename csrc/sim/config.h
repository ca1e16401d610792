/* A scenario's numbers. */
#ifndef ES_CONFIG_H
#define ES_CONFIG_H

#include "sim/bees/parameters.h"
#include "sim/thesis/parameters.h"
#include "sim/wildlife/parameters.h"

/* clang-format off */
#define ES_SCENARIO_PARAMETERS(X) \
    X(double, dt, .initial = {0.1}, .low = 0.001, .high = 10, .unit = "s", .start_only = "", .meaning = "the length of a step") \
    ES_MAX_ANIMALS_PARAMETER(X)

/* The same members, as the wildlife model takes them. */
#define ES_WILDLIFE_PARAMETERS(X) \
    X(double, dt, .initial = {86400}, .low = 1, .high = 366 * 86400, .unit = "s", .start_only = "", .meaning = "the length of a step") \
    ES_MAX_ANIMALS_PARAMETER(X)

#define ES_MAX_ANIMALS_PARAMETER(X) \
    X(int64_t, max_animals, .initial = {2000000}, .meaning = "a run stops after the step that leaves more animals than this; bees do not count")
/* clang-format on */

struct es_config {
    ES_SCENARIO_PARAMETERS(ES_PARAMETER_MEMBER)
    es_model_kind model;
    bool steered; /* whether one of the user's rules steers */
    es_rules rules;
    es_bush_rules bushes;
    es_carrot_rules carrots;
    es_grass_rules grass;
    es_carcass_rules carcasses;
    int32_t species_count, gene_count;
    es_species species[ES_MAX_SPECIES];
    char gene_names[ES_MAX_GENES][ES_NAME_BYTES]; /* the model's eight come first */
    const es_gene *genes;                         /* [species][gene] */
    es_bee_rules bees;
    int32_t plant_count, hive_count, hazard_count; /* with hives, the last plant is the bushes' blossom */
    es_plant plants[ES_MAX_PLANTS];
    es_hive_kind hives[ES_MAX_HIVE_KINDS];
    es_hazard hazards[ES_MAX_HAZARDS];

    int32_t forage_count;
    es_forage_kind forages[ES_MAX_FORAGES];
    es_wild_species wild[ES_MAX_SPECIES];
};

/* Python explains bad values to users; these two keep C safe without it. */
es_status es_config_check(const es_config *config);
es_status es_config_check_change(const es_config *before, const es_config *after);

/* What switches the optional columns on. */
bool es_is_steered(const es_config *config);
int32_t es_gene_count(const es_config *config);
int32_t es_water_memory_width(const es_config *config);
int32_t es_food_memory_width(const es_config *config);
bool es_some_species_cools_down(const es_config *config);
bool es_some_species_gives_up(const es_config *config);

#endif
