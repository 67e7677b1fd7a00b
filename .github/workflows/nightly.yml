# Sweeps and fuzzes every night. docs/nightly.md explains it.
name: Nightly

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:
    inputs:
      minutes:
        description: How long each shard and each fuzz target runs, up to 300
        type: number
        default: 120

permissions:
  contents: read

# Each run takes its corpus and its findings from the one before.
concurrency: nightly

env:
  MINUTES: ${{ inputs.minutes || 120 }}
  # New each night, and the same when a failed job is run again.
  SEED: ${{ github.run_id }}
  KNOWN: .github/known-findings.txt
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  # Shards merge only if one executable made them all.
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo build --release --locked -p phasefuzz
      - uses: actions/upload-artifact@v4
        with:
          name: phasefuzz
          path: target/release/phasefuzz
          overwrite: true

  sweep:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: phasefuzz
      - name: Sweep
        # Short of the job's six hours, so that an unfinished sweep is still uploaded.
        timeout-minutes: 345
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        # Findings are for the report to judge.
        run: |
          chmod +x phasefuzz
          ./phasefuzz sweep bench fixed17 --time "${MINUTES}m" --seed "$SEED" --shard "$SHARD" \
            --out results || [ $? -eq 1 ]
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: results
          overwrite: true

  report:
    needs: [build, sweep]
    # With a shard lost too: the report names it, and fails.
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: phasefuzz
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: results
      - name: Fetch the last results of this branch
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          run=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=results&per_page=100" --jq '
            [.artifacts[] | select(.expired | not) | .workflow_run
              | select(.head_branch == env.GITHUB_REF_NAME and .head_repository_id == .repository_id)
              | .id | select(. < (env.GITHUB_RUN_ID | tonumber))] | max // empty')
          if [ -n "$run" ]; then
            gh run download "$run" --name results --dir earlier
          else
            echo "::notice::There are no earlier results to compare with."
          fi
      - name: Merge and compare
        run: |
          chmod +x phasefuzz
          against=()
          if [ -d earlier ]; then against=(--against earlier); fi
          ./phasefuzz report results "${against[@]}" --known "$KNOWN" \
            --markdown "$GITHUB_STEP_SUMMARY" --html results/report.html --junit results/junit.xml
      # The report is written once the findings that still fail have been carried on. Results
      # without those must not become the next night's earlier ones.
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && hashFiles('results/report.html') != '' }}
        with:
          name: results
          path: results
          overwrite: true

  fuzz:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        target: [pass_order, front, asm]
    env:
      TARGET: ${{ matrix.target }}
      CORPUS: fuzz/corpus/${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo install cargo-fuzz --version 0.13.2 --locked
      - uses: actions/cache/restore@v4
        with:
          path: ${{ env.CORPUS }}
          key: corpus-${{ matrix.target }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: corpus-${{ matrix.target }}-
      - name: Fuzz
        run: |
          cargo fuzz run "$TARGET" -- -max_total_time=$((MINUTES * 60)) -seed=$((SEED % 2 ** 31))
          cargo fuzz cmin "$TARGET"
      - name: Keep the failing input, so that it fails every night until it is fixed
        if: failure()
        run: find "fuzz/artifacts/$TARGET" -type f -exec cp -t "$CORPUS" {} +
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: ${{ env.CORPUS }}
          key: corpus-${{ matrix.target }}-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: fuzz-${{ matrix.target }}
          path: |
            fuzz/artifacts
            phasefuzz-out/fuzz
          overwrite: true
