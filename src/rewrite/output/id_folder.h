/* For a pipe: gives each event that has more ids than an ATTR record holds just one. */
#pragma once

#include "stream/stage.h"

struct stage *id_folder_new(struct stage *next);
