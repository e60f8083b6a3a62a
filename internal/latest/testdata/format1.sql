SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.latest (
    owner text NOT NULL COLLATE pg_catalog."C",
    item text NOT NULL COLLATE pg_catalog."C",
    event_time timestamp with time zone NOT NULL,
    version text NOT NULL COLLATE pg_catalog."C",
    record json NOT NULL
)
WITH (fillfactor='80');
COMMENT ON TABLE public.latest IS 'guiyi latest 1: by "user", then ["app" "region"]';
INSERT INTO public.latest VALUES
	('chen', '["crm","东区"]', '2026-06-01 12:00:00+00', '2026-06-01T12:00:00.000000000Z/0000000000000000001/0000000000', '{"ts":"2026-06-01T12:00:00Z","app":"crm","region":"东区","user":"chen"}'),
	('chen', '["wiki","a\"b"]', '2026-06-01 12:00:05.5+00', '2026-06-01T12:00:05.500000000Z/0000000000000000002/0000000000', '{"ts":"2026-06-01T12:00:05.5Z","app":"wiki","region":"a\"b","user":"chen"}'),
	('sha256:6b3c9fb6f0a1c479cdc2e1fde6a0e278e837cd393f122bd63fa24b6c5db6a890', '["crm","东区"]', '2026-06-01 12:00:00+00', '2026-06-01T12:00:00.000000000Z/0000000000000000003/0000000000', '{"ts":"2026-06-01T12:00:00Z","app":"crm","region":"东区","user":"sha256:odd"}');
ALTER TABLE ONLY public.latest
    ADD CONSTRAINT latest_pkey PRIMARY KEY (owner, item);
