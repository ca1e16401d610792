/* The numbers of the thesis model. Each row is a key of a scenario. */
#ifndef ES_THESIS_PARAMETERS_H
#define ES_THESIS_PARAMETERS_H

#include "core/parameters.h"

/* clang-format off */
#define ES_RULE_PARAMETERS(X) \
    X(float, metabolic_cost, .initial = {1.495}, .meaning = "the share by which the best vision raises the hunger rate, as top speed does again") \
    X(float, pregnancy_factor, .initial = {4.0 / 3}, .meaning = "multiplies a pregnant female's hunger and thirst rates") \
    X(float, tie_margin, .initial = {0.5}, .high = 100, .meaning = "the cause of death is drawn at random if the other need is this close to 100") \
    X(float, start_stamina, .initial = {50}, .high = 100, .meaning = "the stamina of founders and newborns") \
    X(float, sprint_factor, .initial = {1.5}, .high = 1000, .meaning = "multiplies the speed of a fleeing or chasing animal") \
    X(float, sprint_cost, .initial = {5}, .meaning = "a sprint costs this × speed / endurance stamina a second") \
    X(float, sprint_threshold, .initial = {20}, .high = 100, .meaning = "a sprint can start only above this stamina") \
    X(float, drink_rate, .initial = {10}, .unit = "1/s", .meaning = "the rate at which drinking lowers thirst") \
    X(float, eat_rate, .initial = {4}, .unit = "1/s", .meaning = "the rate at which berries and grass lower hunger") \
    X(float, memory_spacing, .initial = {20}, .unit = "m", .meaning = "a shore this near a remembered one is not stored") \
    X(float, wander_spread, .initial = {45}, .high = 180, .unit = "degrees", .meaning = "the largest turn between two legs of a wander") \
    X(float, shortest_leg, .unset = ES_UNSET_NO_LIMIT, ES_POSITIVE, .unit = "m", .meaning = "a wanderer whose ways are all blocked halves its leg, down to this length; unset, it stands") \
    X(float, flee_lookahead, .initial = {4}, .unit = "m", .meaning = "a fleeing animal takes only a way that is free for this far") \
    X(float, alarm_time, .initial = {2}, .unit = "s", .meaning = "an animal flees for this long after losing sight of a predator") \
    X(float, idle_time, .initial = {3}, .unit = "s", .meaning = "an animal stands for this long on becoming idle")

#define ES_BUSH_PARAMETERS(X) \
    X(int64_t, count, .start_only = "use `spawn` or `kill`", .meaning = "the number of bushes at the start, which are placed at random") \
    X(float, start, .start_only = "use `edit` to change the living", .meaning = "the berries on a new bush") \
    X(es_count_span, growth, .initial = {1, 3}, .form = ES_FORM_SPAN, .meaning = "the fewest and the most berries that a bush gains in each interval") \
    X(float, interval, .initial = {10}, ES_POSITIVE, .unit = "s", .meaning = "the time between two gains of berries") \
    X(float, capacity, .initial = {34}, .meaning = "the most berries that a bush holds") \
    X(float, berry_value, .initial = {4}, ES_POSITIVE, .meaning = "the hunger that one berry takes away") \
    X(float, pollinator_dependence, .high = 1, .meaning = "the share of the berries' growth that needs pollination by bees")

#define ES_CARROT_PARAMETERS(X) \
    X(int64_t, count, .start_only = "use `spawn` or `kill`", .meaning = "the number of carrots at the start, which are placed at random") \
    X(float, rate, .high = 1e6, .unit = "1/s", .meaning = "the rate at which new carrots appear") \
    X(float, value, .initial = {50}, ES_POSITIVE, .meaning = "the hunger that a fresh carrot takes away") \
    X(float, decay, .initial = {0.1}, .unit = "1/s", .meaning = "the rate at which a carrot loses its value")

#define ES_GRASS_PARAMETERS(X) \
    X(es_span, walk, .initial = {1, 4}, .form = ES_FORM_SPAN, .unit = "s", .meaning = "the shortest and the longest time that an animal walks before it grazes") \
    X(es_span, bout, .initial = {30, 49}, .form = ES_FORM_SPAN, ES_POSITIVE, .meaning = "the least and the most hunger that one bout of grazing takes away") \
    X(float, capacity, .unset = ES_UNSET_NO_LIMIT, .unit = "1/m²", .meaning = "the hunger that full-grown grass can take away; unset, grass is unlimited") \
    X(float, regrowth, .initial = {0.001}, .unit = "1/(m² s)", .meaning = "the rate at which finite grass grows back") \
    X(float, interval, .initial = {10}, ES_POSITIVE, .unit = "s", .meaning = "the time between two gains of grass") \
    X(float, patch_size, .initial = {8}, ES_POSITIVE, .unit = "m", .start_only = "", .meaning = "finite grass is kept in squares of whole cells, about this wide")

#define ES_CARCASS_PARAMETERS(X) \
    X(float, decay, .initial = {0.1}, .unit = "1/s", .meaning = "the rate at which a carcass loses its value")

#define ES_SPECIES_PARAMETERS(X) \
    X(int64_t, count, .start_only = "use `spawn` or `kill`", .meaning = "the number of animals at the start") \
    X(float, endurance, .initial = {1}, ES_POSITIVE, .meaning = "divides the cost of a sprint and multiplies recovery") \
    X(float, reach, .initial = {1}, .unit = "m", .meaning = "it touches what is this near") \
    X(float, carcass_value, .initial = {100}, .meaning = "the hunger that its carcass can take away") \
    X(float, pause, .unit = "s", .meaning = "the time that it stands still after a kill") \
    X(float, agility, .initial = {6}, ES_POSITIVE, .unit = "m/s²", .meaning = "the most that its velocity changes while it flees") \
    X(int32_t, water_memory, .initial = {5}, .high = ES_MAX_MEMORY, .start_only = "", .meaning = "the number of places on a shore that it remembers") \
    X(float, mutation_rate, .unset = ES_UNSET_INHERITED, .high = 1, .meaning = "the chance that each gene of a child mutates; unset, the scenario's") \
    X(int32_t, mutation, .labels = "uniform,gaussian", .high = 1, .meaning = "a mutation is drawn \"uniform\" over the gene's range, or is a \"gaussian\" step") \
    X(float, mutation_sd, .initial = {0.1}, .meaning = "the standard deviation of a Gaussian mutation, as a share of the gene's range") \
    X(float, lifespan, .unset = ES_UNSET_NO_LIMIT, ES_POSITIVE, .unit = "s", .meaning = "it dies at this age; unset, never") \
    X(float, lifespan_spread, .high = 1, .meaning = "each animal's lifespan lies evenly within this share of `lifespan`") \
    X(float, litter_size, .initial = {1}, .high = 1000, .meaning = "the number of young at a birth; a fraction is the chance of one more") \
    X(float, newborn_hunger, .unset = ES_UNSET_NO_LIMIT, .high = 100, .meaning = "a newborn's hunger; unset, it follows from its mother's hunger rate and gestation") \
    X(float, newborn_thirst, .unset = ES_UNSET_NO_LIMIT, .high = 100, .meaning = "a newborn's thirst; unset, it follows from its mother's thirst rate and gestation") \
    X(float, mating_cooldown, .unit = "s", .meaning = "the time for which a male that has mated, or a female that has given birth, seeks no mate") \
    X(bool, inherits_memory, .meaning = "whether a newborn starts with its mother's memories") \
    X(float, attack_failure, .high = 1, .meaning = "the chance that its attack fails") \
    X(float, attack_recovery, .initial = {2}, .unit = "s", .meaning = "the time that it stands still after a failed attack") \
    X(float, flight_distance, .unset = ES_UNSET_NO_LIMIT, .unit = "m", .meaning = "it flees only from predators within this distance; unset, from all that it sees") \
    X(bool, flees_own_kind, .initial = {true}, .meaning = "whether a species that hunts itself also flees from itself") \
    X(float, chase_time, .unset = ES_UNSET_NO_LIMIT, .unit = "s", .meaning = "it gives up a chase after this time; unset, never") \
    X(float, chase_rest, .initial = {5}, .unit = "s", .meaning = "it starts no chase for this long after giving up") \
    X(int32_t, sense_every, .initial = {1}, .low = 1, .unit = "steps", .meaning = "it senses and decides once in this many steps") \
    X(int32_t, food_memory, .high = ES_MAX_MEMORY, .start_only = "", .meaning = "the number of bushes that it remembers having fed at") \
    X(float, newborn_carcass_share, .initial = {1}, .high = 1, .meaning = "the share of `carcass_value` that a newborn's carcass has; it grows to 1 with age") \
    X(float, growth_time, .unset = ES_UNSET_NO_LIMIT, ES_POSITIVE, .unit = "s", .meaning = "the age at which its carcass has full value; unset, its maturity")

typedef struct { ES_RULE_PARAMETERS(ES_PARAMETER_MEMBER) } es_rules;
typedef struct { ES_BUSH_PARAMETERS(ES_PARAMETER_MEMBER) } es_bush_rules;
typedef struct { ES_CARROT_PARAMETERS(ES_PARAMETER_MEMBER) } es_carrot_rules;
typedef struct { ES_GRASS_PARAMETERS(ES_PARAMETER_MEMBER) } es_grass_rules;
typedef struct { ES_CARCASS_PARAMETERS(ES_PARAMETER_MEMBER) } es_carcass_rules;
typedef struct { ES_SPECIES_PARAMETERS(ES_PARAMETER_MEMBER) es_diet diet; } es_species;
/* clang-format on */

#endif
