-- Threads, goals and preferences gain fields for coding agents. An older process would drop them, so it must stop.
SELECT 1;
