# `make BIN=DIR TARGET` uses the binaries in DIR, such as installed ones, and builds nothing.
ifeq ($(origin BIN),command line)
FIND_BIN = trio_bin=$$BIN
else
FIND_BIN = trio_bin=$$(sh scripts/build.sh)
endif
WITH_BIN = $(FIND_BIN) && trio_bin=$$(CDPATH= cd -- "$$trio_bin" && pwd) && PATH="$$trio_bin:$$PATH"

.PHONY: help build demo test samples add-sample rewrite-samples record-games test-official judge-check lint bench play serve osz

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-16s %s\n", $$1, $$2 }' Makefile

build: ## Build the four binaries
	@sh scripts/build.sh >/dev/null

demo: ## Show a count, a flag and a won maze
	@$(FIND_BIN) && \
	echo '== osu-mania: the objects in a beatmap' && \
	"$$trio_bin/osu-mania" < samples/osu-mania/holds-touch-holds-and-taps.in && \
	echo '== fifteen-puzzle: the flag in 128 boards' && \
	"$$trio_bin/fifteen-puzzle" < samples/fifteen-puzzle/contest-layout.in && \
	echo '== frog-maze: a 2034x2034 maze with a safe opening' && \
	"$$trio_bin/frog-game" --seed 1 -- "$$trio_bin/frog-maze"

test: ## Run the tests
	@sh scripts/test.sh

samples: ## Run the golden samples alone
	cargo test --locked --test golden

add-sample: ## Write one sample's missing files from what its program says now: IN=FILE
	@[ -f "$$IN" ] || { echo 'usage: make add-sample IN=samples/PROGRAM/NAME.in, an input that exists' >&2; exit 2; }
	ADD_SAMPLE="$$IN" cargo test --locked --test golden samples

rewrite-samples: ## Write each sample's expected files from what the programs say now
	REWRITE_SAMPLES=1 cargo test --locked --test golden samples

record-games: ## Record the maze's sample games again, then rewrite-samples
	@$(WITH_BIN) sh scripts/record-games.sh
	@$(MAKE) --no-print-directory rewrite-samples

test-official: ## Run the contests' own cases: OFFICIAL=DIR
	@[ -d "$$OFFICIAL" ] || { echo 'usage: make test-official OFFICIAL=DIR, a folder that exists' >&2; exit 2; }
	cargo test --locked --test golden -- --ignored

judge-check: ## Build the two judge files with bare rustc, and run the samples: [OLD_RUSTC=PATH]
	@sh scripts/judge-check.sh

lint: ## Check formatting, types and clippy's lints
	cargo fmt --check
	cargo check --locked --all-targets
	cargo clippy --locked --all-targets -- -D warnings
	rustfmt --check --edition 2024 benches/baselines/*.rs
	for file in benches/baselines/*.rs; do clippy-driver --edition 2024 -D warnings --emit metadata=- $$file >/dev/null || exit; done

bench: ## Measure all three programs
	cargo bench --locked --bench throughput --bench ratios
	@$(FIND_BIN) && "$$trio_bin/frog-game" --seed 0 --games 2000 -- "$$trio_bin/frog-maze"

# An address on make's line beats a command in the environment.
ifeq ($(if $(ADDR),$(origin ADDR)) and $(origin GAME_CMD),command line and environment)
override GAME_CMD =
endif

# Make's line beats a target's own value. This must come first, as `override` below erases a value's origin.
$(foreach name,MAP AUDIO OUT,$(if $(filter command,$(origin $(name))),$(eval osz: override $(name) := $$(value $(name)))))

# `value` keeps make from expanding a dollar sign in a command, a flag or a file's name.
export GAME GAME_CMD $(foreach name,MAP AUDIO OUT,$(if $(value $(name)),$(name)))
override GAME := $(value GAME)
override GAME_CMD := $(value GAME_CMD)
override MAP := $(value MAP)
override AUDIO := $(value AUDIO)
override OUT := $(value OUT)

play: ## Play a maze, again after each loss: ADDR=HOST:PORT or GAME_CMD='COMMAND' [CLIENT_ARGS='--trace']
	@$(WITH_BIN) sh scripts/play.sh $(CLIENT_ARGS)

serve: PORT = 4000
serve: ## Offer frog-game on loopback: [PORT=4000] [GAME='--size 99']
	@$(WITH_BIN) exec sh scripts/serve.sh '$(PORT)'

# These are expanded when the recipe runs, so they see a target's own values, such as `osz: OUT = mine.osz`.
osz: export OSZ_MAP = $(MAP)
osz: export OSZ_AUDIO = $(AUDIO)
osz: export OSZ_OUT = $(OUT)
osz: ## Pack a chart for osu!: MAP=FILE [AUDIO=FILE] [OUT=FILE]
	@$(WITH_BIN) sh scripts/osz.sh "$$OSZ_MAP" "$$OSZ_AUDIO" "$$OSZ_OUT"
