"""All that touches a running program. It knows nothing of cases, steps or transcripts."""
