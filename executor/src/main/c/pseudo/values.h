// Pseudo-calls that only move values around.
#pragma once

long syz_create_resource(long value);
