"""What every layer uses: errors, options, results, JSON, dates, batching and job control."""
