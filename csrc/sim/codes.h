/* Coded values. Files hold them by their labels. Digests hash their codes, so a new one goes last. */
#ifndef ES_CODES_H
#define ES_CODES_H

#include "core/table.h"

/* clang-format off */
/* The first four are also what an animal can be after: see es_drive. */
#define ES_STATE_CODES(X) \
    X(ES_IDLE, "Idle") \
    X(ES_LOOKING_FOR_MATE, "LookingForMate") \
    X(ES_LOOKING_FOR_FOOD, "LookingForFood") \
    X(ES_LOOKING_FOR_WATER, "LookingForWater") \
    X(ES_GOING_TO_FOOD, "GoingToFood") \
    X(ES_GOING_TO_WATER, "GoingToWater") \
    X(ES_CHASING_PREY, "ChasingPrey") \
    X(ES_ATTACKING, "Attacking") \
    X(ES_EATING, "Eating") \
    X(ES_DRINKING, "Drinking") \
    X(ES_FLEEING, "Fleeing")

/* Codes from ES_CAUSES on are causes that a user names. */
#define ES_CAUSE_CODES(X) \
    X(ES_CAUSE_NONE, "none") \
    X(ES_CAUSE_STARVATION, "starvation") \
    X(ES_CAUSE_THIRST, "thirst") \
    X(ES_CAUSE_PREDATION, "predation") \
    X(ES_CAUSE_AGE, "age") \
    X(ES_CAUSE_REMOVED, "removed")

#define ES_EVENT_CODES(X) \
    X(ES_EVENT_FEEDING, "feeding") \
    X(ES_EVENT_MATING, "mating") \
    X(ES_EVENT_DEATH, "death") \
    X(ES_EVENT_BIRTH, "birth") \
    X(ES_EVENT_GROWTH, "growth") \
    X(ES_EVENT_DECAY, "decay") \
    X(ES_EVENT_LEAVING, "leaving") \
    X(ES_EVENT_JOINING, "joining") \
    X(ES_EVENT_SETTLING, "settling")

#define ES_FOOD_CODES(X) \
    X(ES_FOOD_NONE, "none") \
    X(ES_FOOD_BERRIES, "berries") \
    X(ES_FOOD_CARROT, "carrot") \
    X(ES_FOOD_CARCASS, "carcass") \
    X(ES_FOOD_GRASS, "grass") \
    X(ES_FOOD_PREY, "prey") \
    X(ES_FOOD_FORAGE, "forage")

#define ES_SEX_CODES(X) X(ES_FEMALE, "female") X(ES_MALE, "male")

typedef enum { ES_STATE_CODES(ES_CODE) ES_STATES, ES_DEAD = ES_STATES /* only within a step */ } es_state;
typedef enum { ES_CAUSE_CODES(ES_CODE) ES_CAUSES } es_cause;
typedef enum { ES_EVENT_CODES(ES_CODE) ES_EVENT_KINDS } es_event_kind;
typedef enum { ES_FOOD_CODES(ES_CODE) } es_food;
typedef enum { ES_SEX_CODES(ES_CODE) } es_sex;
/* clang-format on */

_Static_assert(ES_EVENT_KINDS <= 32, "a recording has 32 bits for them");

#endif
