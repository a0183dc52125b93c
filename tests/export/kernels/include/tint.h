#pragma once

enum class Tint { none, warm = 5, cold };
