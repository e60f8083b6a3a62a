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
CREATE SCHEMA guiyi_fleet;
CREATE TYPE guiyi_fleet.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);
CREATE FUNCTION guiyi_fleet.river_job_state_in_bitmask(bitmask bit, state guiyi_fleet.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE guiyi_fleet.artifact_parts (
    hash text NOT NULL,
    number integer NOT NULL,
    data bytea NOT NULL
);
ALTER TABLE ONLY guiyi_fleet.artifact_parts ALTER COLUMN data SET STORAGE EXTERNAL;
CREATE TABLE guiyi_fleet.artifacts (
    hash text NOT NULL,
    used_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE guiyi_fleet.jobs (
    name text NOT NULL,
    definition jsonb,
    schedule text,
    next_at timestamp with time zone
);
CREATE TABLE guiyi_fleet.leftovers (
    generation text NOT NULL,
    definition jsonb NOT NULL,
    plan jsonb NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL,
    due_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE guiyi_fleet.processes (
    name text NOT NULL,
    role text NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE guiyi_fleet.river_job (
    id bigint NOT NULL,
    state guiyi_fleet.river_job_state DEFAULT 'available'::guiyi_fleet.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::guiyi_fleet.river_job_state, 'completed'::guiyi_fleet.river_job_state, 'discarded'::guiyi_fleet.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::guiyi_fleet.river_job_state, 'completed'::guiyi_fleet.river_job_state, 'discarded'::guiyi_fleet.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);
CREATE SEQUENCE guiyi_fleet.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE guiyi_fleet.river_job_id_seq OWNED BY guiyi_fleet.river_job.id;
CREATE UNLOGGED TABLE guiyi_fleet.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);
CREATE TABLE guiyi_fleet.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);
CREATE TABLE guiyi_fleet.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);
CREATE SEQUENCE guiyi_fleet.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE guiyi_fleet.river_notification_id_seq OWNED BY guiyi_fleet.river_notification.id;
CREATE TABLE guiyi_fleet.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);
CREATE TABLE guiyi_fleet.runs (
    id bigint NOT NULL,
    job text NOT NULL,
    definition jsonb NOT NULL,
    target text NOT NULL,
    state text DEFAULT 'queued'::text NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    forced boolean DEFAULT false NOT NULL,
    committing boolean DEFAULT false NOT NULL,
    generation text DEFAULT ''::text NOT NULL,
    plan jsonb,
    artifacts text[] DEFAULT '{}'::text[] NOT NULL,
    frozen boolean DEFAULT false NOT NULL,
    shards integer DEFAULT 0 NOT NULL,
    shards_done integer DEFAULT 0 NOT NULL,
    rows bigint DEFAULT 0 NOT NULL,
    rows_done bigint DEFAULT 0 NOT NULL,
    outcome jsonb,
    cleaned boolean DEFAULT false NOT NULL,
    scheduled_for timestamp with time zone,
    submitted_at timestamp with time zone DEFAULT now() NOT NULL,
    started_at timestamp with time zone,
    ended_at timestamp with time zone
);
ALTER TABLE guiyi_fleet.runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME guiyi_fleet.runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE guiyi_fleet.shards (
    run bigint NOT NULL,
    generation text NOT NULL,
    number integer NOT NULL,
    rows integer NOT NULL,
    input bytea,
    results bytea,
    counts jsonb,
    attempts integer DEFAULT 0 NOT NULL,
    worker text DEFAULT ''::text NOT NULL,
    error text DEFAULT ''::text NOT NULL,
    given_up boolean DEFAULT false NOT NULL,
    started_at timestamp with time zone,
    done_at timestamp with time zone
);
ALTER TABLE ONLY guiyi_fleet.shards ALTER COLUMN input SET STORAGE EXTERNAL;
ALTER TABLE ONLY guiyi_fleet.shards ALTER COLUMN results SET STORAGE EXTERNAL;
CREATE TABLE guiyi_fleet.versions (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
ALTER TABLE guiyi_fleet.versions ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME guiyi_fleet.versions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE VIEW public.few AS
 SELECT id.id,
    (('南京梧桐雅苑'::text || id.id) || '栋'::text) AS address
   FROM generate_series(1, 3) id(id);
CREATE TABLE public.guiyi_0d99d3ad4161_run_f2c697206890 (
    id integer,
    name text,
    phone text,
    org_id text,
    org_name text,
    org_status text,
    org_score double precision,
    org_rule text,
    one_id text,
    suspect_id text
)
WITH (autovacuum_enabled=off);
COMMENT ON TABLE public.guiyi_0d99d3ad4161_run_f2c697206890 IS 'guiyi keeps this table until 2027-02-01T14:16:58Z';
CREATE TABLE public.guiyi_0d99d3ad4161_run_f2c697206890_shards (
    shard integer NOT NULL,
    figures json NOT NULL,
    frozen boolean
);
COMMENT ON TABLE public.guiyi_0d99d3ad4161_run_f2c697206890_shards IS 'guiyi keeps this table until 2027-02-01T14:16:58Z';
CREATE TABLE public.guiyi_1a6e2bcd35d9_run_9d6736f1b2ee (
    id integer,
    name text,
    phone text,
    org_id text,
    org_name text,
    org_status text,
    org_score double precision,
    org_rule text
)
WITH (autovacuum_enabled=off);
COMMENT ON TABLE public.guiyi_1a6e2bcd35d9_run_9d6736f1b2ee IS 'guiyi keeps this table until 2027-02-01T14:16:58Z';
CREATE TABLE public.guiyi_1a6e2bcd35d9_run_9d6736f1b2ee_shards (
    shard integer NOT NULL,
    figures json NOT NULL,
    frozen boolean
);
COMMENT ON TABLE public.guiyi_1a6e2bcd35d9_run_9d6736f1b2ee_shards IS 'guiyi keeps this table until 2027-02-01T14:16:58Z';
CREATE TABLE public.guiyi_54abb2fef601_ledger (
    part text NOT NULL,
    entry json NOT NULL
);
COMMENT ON TABLE public.guiyi_54abb2fef601_ledger IS 'guiyi''s record of the runs published to nightly_out.';
CREATE TABLE public.guiyi_54abb2fef601_previous_2d06800538d3 (
    id integer,
    address text,
    std_id text,
    std_address text,
    std_province text,
    std_city text,
    std_county text,
    std_town text,
    std_community text,
    std_road text,
    std_road_no text,
    std_aoi text,
    std_sub_aoi text,
    std_building text,
    std_unit text,
    std_room text,
    address_rest text,
    division_code text,
    place_id text,
    address_level text,
    link_level text,
    link_status text,
    link_score double precision
);
COMMENT ON TABLE public.guiyi_54abb2fef601_previous_2d06800538d3 IS 'guiyi keeps this table until 2027-02-01T14:16:58Z';
CREATE TABLE public.library (
    id text,
    address text
);
CREATE TABLE public.registry (
    id text,
    name text
);
CREATE VIEW public.many AS
 SELECT n.n AS id,
    registry.name,
    (('13951700000'::bigint + ((n.n % 4) * 37)))::text AS phone
   FROM (generate_series(1, 260) n(n)
     JOIN public.registry ON ((registry.id = ('c'::text || (n.n % 2)))))
  ORDER BY n.n;
CREATE TABLE public.nightly_out (
    id integer,
    address text,
    std_id text,
    std_address text,
    std_province text,
    std_city text,
    std_county text,
    std_town text,
    std_community text,
    std_road text,
    std_road_no text,
    std_aoi text,
    std_sub_aoi text,
    std_building text,
    std_unit text,
    std_room text,
    address_rest text,
    division_code text,
    place_id text,
    address_level text,
    link_level text,
    link_status text,
    link_score double precision
);
COMMENT ON TABLE public.nightly_out IS 'Written by guiyi.';
CREATE TABLE public.nightly_out_changes (
    part text,
    link text,
    change text,
    key text,
    input text,
    old_id text,
    new_id text,
    old_name text,
    new_name text,
    old_status text,
    new_status text
);
ALTER TABLE ONLY public.nightly_out_changes REPLICA IDENTITY FULL;
COMMENT ON TABLE public.nightly_out_changes IS 'The rows that guiyi''s last run linked differently.';
ALTER TABLE ONLY guiyi_fleet.river_job ALTER COLUMN id SET DEFAULT nextval('guiyi_fleet.river_job_id_seq'::regclass);
ALTER TABLE ONLY guiyi_fleet.river_notification ALTER COLUMN id SET DEFAULT nextval('guiyi_fleet.river_notification_id_seq'::regclass);
INSERT INTO guiyi_fleet.artifact_parts VALUES
	('c102e909b676e00431821bf30b4ba49fc5ae815b58af596bc1c8d07ba24554d7', 0, '\x808804644755495949534e508edf1d91ad4570eb03000000010000000a0009010004090704004c09000400680d0800140d0000600d00001c0d0000b00d0000200d00003c0d000956150d15090c6e756c6c190ec60800e46330e6b7b1e59cb3e5b882e99d92e6a2a7e5beaee794b5e5ad90e882a1e4bbbde69c89e99990e585ace58fb86331e4ba91e5b2abe993b6e8a18c462000c67e00193200020d00002c0d00002c0d00002c0d00002c0d00002c0d00002e0d0831587e0800092e6606001003000000060d04662600461a000c5d7bfbc51108f04b464b5867ec910b5400000000ec910b541bdce04d4e7be975010000004e7be975c625564e1b3b7912000000001b3b7912e4ea3a9e0256a9c9010000000256a9c926ffa68ec7b6577c0100000001000c6182fea346720056110000021dc410080000000b15001f8c7a30b9600000000080848102108000001295dbf5010000004080011082000000128885d02e10000c7f94793d2e30000c56eaf8781500040c393603441500040c4b59173a1500040c8307c34f1500040c7ab7c85c2e20000c964cb9342e10000ca02604fb1500045ed60020ecb7060009020200126d801800000000060002515709114a0600bcf16d33575297a768ae5f3575505ba180fd4e040000000500010006000200020007000300914eab5cf6944c88a180fd4e111a2007000300000000007911011900844d046e791500620068116b15005a11691900bf06eea208150028ee370819007102911d19004f00315b19004f00d16719009c0071031900f70191ab19009c0031a819004203eef90819000a04b14a19003e04eee20e1900ba00f14419003806ee3e091900ba0031fa19002201eea43119006b06ee171319002c0aee45151500faeeaa0c19001c01515c19005001b1f619003200313e19000864');
INSERT INTO guiyi_fleet.artifacts VALUES
	('c102e909b676e00431821bf30b4ba49fc5ae815b58af596bc1c8d07ba24554d7', '2027-01-02 14:16:58.715324+00');
INSERT INTO guiyi_fleet.jobs VALUES
	('nightly', '{"path": "/tmp/jobs/nightly.yaml", "text": "name: nightly\ninput: postgres:///#few\noutput: postgres:///#nightly_out\nkey: id\naddress: {library: \"postgres:///#library\"}\nschedule: \"CRON_TZ=Asia/Shanghai 0 2 * * *\"\n", "variables": {"dt": "2027-01-01"}}', 'CRON_TZ=Asia/Shanghai 0 2 * * *', '2027-01-02 18:00:00+00'),
	('direct', NULL, NULL, NULL),
	('merging', NULL, NULL, NULL);
INSERT INTO guiyi_fleet.river_job VALUES
	(9, 'available', 0, 10000, '2027-01-02 14:17:00.885216+00', '2027-01-02 14:16:58.670472+00', NULL, '2027-01-02 14:17:02.894151+00', 1, '{"run": 3, "step": "shard"}', '{vm-2348-t4fq5o,vm-2348-t4fq5o}', NULL, 'guiyi_step', '{"snoozes": 2}', 'worker', '{}', NULL, NULL),
	(11, 'available', 0, 10000, '2027-01-02 14:17:00.885216+00', '2027-01-02 14:16:58.722906+00', NULL, '2027-01-02 14:17:02.89287+00', 1, '{"run": 4, "step": "shard"}', '{vm-2348-t4fq5o,vm-2348-t4fq5o}', NULL, 'guiyi_step', '{"snoozes": 2}', 'worker', '{}', NULL, NULL);
INSERT INTO guiyi_fleet.river_migration VALUES
	('main', 1, '2027-01-02 14:16:57.664491+00'),
	('main', 2, '2027-01-02 14:16:57.666031+00'),
	('main', 3, '2027-01-02 14:16:57.670447+00'),
	('main', 4, '2027-01-02 14:16:57.671199+00'),
	('main', 5, '2027-01-02 14:16:57.672892+00'),
	('main', 6, '2027-01-02 14:16:57.676417+00'),
	('main', 7, '2027-01-02 14:16:57.679088+00'),
	('main', 8, '2027-01-02 14:16:57.681383+00');
INSERT INTO guiyi_fleet.river_queue VALUES
	('worker', '2027-01-02 14:16:57.709965+00', '{}', NULL, '2027-01-02 14:16:57.709965+00'),
	('coordinator', '2027-01-02 14:16:57.726012+00', '{}', NULL, '2027-01-02 14:16:57.726012+00');
INSERT INTO guiyi_fleet.runs OVERRIDING SYSTEM VALUE VALUES
	(1, 'nightly', '{"path": "/tmp/jobs/nightly.yaml", "text": "name: nightly\ninput: postgres:///#few\noutput: postgres:///#nightly_out\nkey: id\naddress: {library: \"postgres:///#library\"}\nschedule: \"CRON_TZ=Asia/Shanghai 0 2 * * *\"\n", "variables": {"dt": "2027-01-01"}}', 'postgres:///#nightly_out', 'published', '', false, true, 'km4rkxv7f4ajm5e4trrbsibfod', '{"run": "km4rkxv7f4ajm5e4trrbsibfod", "input": [{"Name": "id", "Type": {"kind": "bigint", "parquet": "UEFSMRUEGSxIABUCABUCFUAVABgBYyUiTKwTIBEAAAAWABkMGQwYN2dpdGh1Yi5jb20vcGFycXVldC1nby9wYXJxdWV0LWdvIHZlcnNpb24gMC4zMi4xKGJ1aWxkICkZHBwAAABhAAAAUEFSMQ==", "postgres": "integer"}}, {"Name": "address", "Type": {"kind": "text", "postgres": "text"}}], "output": [{"Name": "id", "Type": {"kind": "bigint", "parquet": "UEFSMRUEGSxIABUCABUCFUAVABgBYyUiTKwTIBEAAAAWABkMGQwYN2dpdGh1Yi5jb20vcGFycXVldC1nby9wYXJxdWV0LWdvIHZlcnNpb24gMC4zMi4xKGJ1aWxkICkZHBwAAABhAAAAUEFSMQ==", "postgres": "integer"}}, {"Name": "address", "Type": {"kind": "text", "postgres": "text"}}, {"Name": "std_id", "Type": {"kind": "text"}}, {"Name": "std_address", "Type": {"kind": "text"}}, {"Name": "std_province", "Type": {"kind": "text"}}, {"Name": "std_city", "Type": {"kind": "text"}}, {"Name": "std_county", "Type": {"kind": "text"}}, {"Name": "std_town", "Type": {"kind": "text"}}, {"Name": "std_community", "Type": {"kind": "text"}}, {"Name": "std_road", "Type": {"kind": "text"}}, {"Name": "std_road_no", "Type": {"kind": "text"}}, {"Name": "std_aoi", "Type": {"kind": "text"}}, {"Name": "std_sub_aoi", "Type": {"kind": "text"}}, {"Name": "std_building", "Type": {"kind": "text"}}, {"Name": "std_unit", "Type": {"kind": "text"}}, {"Name": "std_room", "Type": {"kind": "text"}}, {"Name": "address_rest", "Type": {"kind": "text"}}, {"Name": "division_code", "Type": {"kind": "text"}}, {"Name": "place_id", "Type": {"kind": "text"}}, {"Name": "address_level", "Type": {"kind": "text"}}, {"Name": "link_level", "Type": {"kind": "text"}}, {"Name": "link_status", "Type": {"kind": "text"}}, {"Name": "link_score", "Type": {"kind": "double precision"}}], "staging": {"key": "id", "run": "km4rkxv7f4ajm5e4trrbsibfod", "guard": {"input_drop": 0.3, "library_drop": 0.2, "link_rate_drop": 0.2}, "links": [{"id": "std_id", "name": "address", "rest": "address_rest", "text": ["address"], "label": "std_address", "level": "link_level", "region": ["std_province", "std_city", "std_county", "std_town", "std_community", "std_road", "std_road_no", "std_aoi", "std_sub_aoi", "std_building", "std_unit", "std_room"], "status": "link_status", "library_rows": 3}], "table": "nightly_out", "schema": "public", "columns": [{"name": "id", "type": "integer"}, {"name": "address", "type": "text"}, {"name": "std_id", "type": "text"}, {"name": "std_address", "type": "text"}, {"name": "std_province", "type": "text"}, {"name": "std_city", "type": "text"}, {"name": "std_county", "type": "text"}, {"name": "std_town", "type": "text"}, {"name": "std_community", "type": "text"}, {"name": "std_road", "type": "text"}, {"name": "std_road_no", "type": "text"}, {"name": "std_aoi", "type": "text"}, {"name": "std_sub_aoi", "type": "text"}, {"name": "std_building", "type": "text"}, {"name": "std_unit", "type": "text"}, {"name": "std_room", "type": "text"}, {"name": "address_rest", "type": "text"}, {"name": "division_code", "type": "text"}, {"name": "place_id", "type": "text"}, {"name": "address_level", "type": "text"}, {"name": "link_level", "type": "text"}, {"name": "link_status", "type": "text"}, {"name": "link_score", "type": "double precision"}], "overwrite": false, "partition": {"value": "", "column": ""}}, "addresses": [{"columns": ["address"], "library": "43d809002ffef9da0ff9ba967ae44e4e3e054babcf3a0937c4d8f88ad38ab678", "library_rows": 3}]}', '{}', true, 1, 1, 3, 3, '{"report": {"table": "\"public\".\"nightly_out_changes\"", "figures": {"rows": 3, "links": [{"name": "address", "linked": 3, "by_level": {"building": 3}, "by_status": {"linked": 3}, "library_rows": 3}]}}, "summary": "  status  linked                 3 100.0%\n  level   building               3 100.0%\n"}', true, NULL, '2027-01-02 14:16:57.682546+00', '2027-01-02 14:16:57.682546+00', '2027-01-02 14:16:58.067405+00'),
	(2, 'nightly', '{"path": "/tmp/jobs/nightly.yaml", "text": "name: nightly\ninput: postgres:///#few\noutput: postgres:///#nightly_out\nkey: id\naddress: {library: \"postgres:///#library\"}\nschedule: \"CRON_TZ=Asia/Shanghai 0 2 * * *\"\n", "variables": {"dt": "2027-01-01"}}', 'postgres:///#nightly_out', 'published', '', false, true, '7pxgcobhq6dpfhmoaw66tou2ds', '{"run": "7pxgcobhq6dpfhmoaw66tou2ds", "input": [{"Name": "id", "Type": {"kind": "bigint", "parquet": "UEFSMRUEGSxIABUCABUCFUAVABgBYyUiTKwTIBEAAAAWABkMGQwYN2dpdGh1Yi5jb20vcGFycXVldC1nby9wYXJxdWV0LWdvIHZlcnNpb24gMC4zMi4xKGJ1aWxkICkZHBwAAABhAAAAUEFSMQ==", "postgres": "integer"}}, {"Name": "address", "Type": {"kind": "text", "postgres": "text"}}], "output": [{"Name": "id", "Type": {"kind": "bigint", "parquet": "UEFSMRUEGSxIABUCABUCFUAVABgBYyUiTKwTIBEAAAAWABkMGQwYN2dpdGh1Yi5jb20vcGFycXVldC1nby9wYXJxdWV0LWdvIHZlcnNpb24gMC4zMi4xKGJ1aWxkICkZHBwAAABhAAAAUEFSMQ==", "postgres": "integer"}}, {"Name": "address", "Type": {"kind": "text", "postgres": "text"}}, {"Name": "std_id", "Type": {"kind": "text"}}, {"Name": "std_address", "Type": {"kind": "text"}}, {"Name": "std_province", "Type": {"kind": "text"}}, {"Name": "std_city", "Type": {"kind": "text"}}, {"Name": "std_county", "Type": {"kind": "text"}}, {"Name": "std_town", "Type": {"kind": "text"}}, {"Name": "std_community", "Type": {"kind": "text"}}, {"Name": "std_road", "Type": {"kind": "text"}}, {"Name": "std_road_no", "Type": {"kind": "text"}}, {"Name": "std_aoi", "Type": {"kind": "text"}}, {"Name": "std_sub_aoi", "Type": {"kind": "text"}}, {"Name": "std_building", "Type": {"kind": "text"}}, {"Name": "std_unit", "Type": {"kind": "text"}}, {"Name": "std_room", "Type": {"kind": "text"}}, {"Name": "address_rest", "Type": {"kind": "text"}}, {"Name": "division_code", "Type": {"kind": "text"}}, {"Name": "place_id", "Type": {"kind": "text"}}, {"Name": "address_level", "Type": {"kind": "text"}}, {"Name": "link_level", "Type": {"kind": "text"}}, {"Name": "link_status", "Type": {"kind": "text"}}, {"Name": "link_score", "Type": {"kind": "double precision"}}], "staging": {"key": "id", "run": "7pxgcobhq6dpfhmoaw66tou2ds", "guard": {"input_drop": 0.3, "library_drop": 0.2, "link_rate_drop": 0.2}, "links": [{"id": "std_id", "name": "address", "rest": "address_rest", "text": ["address"], "label": "std_address", "level": "link_level", "region": ["std_province", "std_city", "std_county", "std_town", "std_community", "std_road", "std_road_no", "std_aoi", "std_sub_aoi", "std_building", "std_unit", "std_room"], "status": "link_status", "library_rows": 3}], "table": "nightly_out", "schema": "public", "columns": [{"name": "id", "type": "integer"}, {"name": "address", "type": "text"}, {"name": "std_id", "type": "text"}, {"name": "std_address", "type": "text"}, {"name": "std_province", "type": "text"}, {"name": "std_city", "type": "text"}, {"name": "std_county", "type": "text"}, {"name": "std_town", "type": "text"}, {"name": "std_community", "type": "text"}, {"name": "std_road", "type": "text"}, {"name": "std_road_no", "type": "text"}, {"name": "std_aoi", "type": "text"}, {"name": "std_sub_aoi", "type": "text"}, {"name": "std_building", "type": "text"}, {"name": "std_unit", "type": "text"}, {"name": "std_room", "type": "text"}, {"name": "address_rest", "type": "text"}, {"name": "division_code", "type": "text"}, {"name": "place_id", "type": "text"}, {"name": "address_level", "type": "text"}, {"name": "link_level", "type": "text"}, {"name": "link_status", "type": "text"}, {"name": "link_score", "type": "double precision"}], "overwrite": false, "partition": {"value": "", "column": ""}}, "addresses": [{"columns": ["address"], "library": "26c63b03f91d05aa03086d997bfc9f6ce316882e7e47a79b469ec2730490768e", "library_rows": 3}]}', '{}', true, 1, 1, 3, 3, '{"report": {"table": "\"public\".\"nightly_out_changes\"", "before": {"rows": 3, "links": [{"name": "address", "linked": 3, "by_level": {"building": 3}, "by_status": {"linked": 3}, "library_rows": 3}]}, "changes": [{"link": "address", "moved": 1, "newly_linked": 0, "no_longer_linked": 0}], "figures": {"rows": 3, "links": [{"name": "address", "linked": 3, "by_level": {"building": 3}, "by_status": {"linked": 3}, "library_rows": 3}]}}, "summary": "  status  linked                 3 100.0%\n  level   building               3 100.0%\n"}', true, NULL, '2027-01-02 14:16:58.161646+00', '2027-01-02 14:16:58.161646+00', '2027-01-02 14:16:58.455705+00'),
	(3, 'direct', '{"path": "/tmp/jobs/direct.yaml", "text": "name: direct\ninput: postgres:///#many\noutput: postgres:///#direct_out\nkey: id\norg: {column: name, registry: \"postgres:///#registry\"}\n\n"}', 'postgres:///#direct_out', 'running', '', false, false, 'higkpo7d33rvme7jfs3dn4dhej', '{"run": "higkpo7d33rvme7jfs3dn4dhej", "orgs": [{"column": "name", "registry": "c102e909b676e00431821bf30b4ba49fc5ae815b58af596bc1c8d07ba24554d7", "registry_rows": 2}], "input": [{"Name": "id", "Type": {"kind": "bigint", "parquet": "UEFSMRUEGSxIABUCABUCFUAVABgBYyUiTKwTIBEAAAAWABkMGQwYN2dpdGh1Yi5jb20vcGFycXVldC1nby9wYXJxdWV0LWdvIHZlcnNpb24gMC4zMi4xKGJ1aWxkICkZHBwAAABhAAAAUEFSMQ==", "postgres": "integer"}}, {"Name": "name", "Type": {"kind": "text", "postgres": "text"}}, {"Name": "phone", "Type": {"kind": "text", "postgres": "text"}}], "output": [{"Name": "id", "Type": {"kind": "bigint", "parquet": "UEFSMRUEGSxIABUCABUCFUAVABgBYyUiTKwTIBEAAAAWABkMGQwYN2dpdGh1Yi5jb20vcGFycXVldC1nby9wYXJxdWV0LWdvIHZlcnNpb24gMC4zMi4xKGJ1aWxkICkZHBwAAABhAAAAUEFSMQ==", "postgres": "integer"}}, {"Name": "name", "Type": {"kind": "text", "postgres": "text"}}, {"Name": "phone", "Type": {"kind": "text", "postgres": "text"}}, {"Name": "org_id", "Type": {"kind": "text"}}, {"Name": "org_name", "Type": {"kind": "text"}}, {"Name": "org_status", "Type": {"kind": "text"}}, {"Name": "org_score", "Type": {"kind": "double precision"}}, {"Name": "org_rule", "Type": {"kind": "text"}}], "staging": {"key": "id", "run": "higkpo7d33rvme7jfs3dn4dhej", "guard": {"input_drop": 0.3, "library_drop": 0.2, "link_rate_drop": 0.2}, "links": [{"id": "org_id", "name": "org", "rest": "", "text": ["name"], "label": "org_name", "level": "", "region": null, "status": "org_status", "library_rows": 2}], "table": "direct_out", "schema": "public", "columns": [{"name": "id", "type": "integer"}, {"name": "name", "type": "text"}, {"name": "phone", "type": "text"}, {"name": "org_id", "type": "text"}, {"name": "org_name", "type": "text"}, {"name": "org_status", "type": "text"}, {"name": "org_score", "type": "double precision"}, {"name": "org_rule", "type": "text"}], "overwrite": false, "partition": {"value": "", "column": ""}}}', '{c102e909b676e00431821bf30b4ba49fc5ae815b58af596bc1c8d07ba24554d7}', true, 2, 1, 260, 4, NULL, false, NULL, '2027-01-02 14:16:58.5453+00', '2027-01-02 14:16:58.5453+00', NULL),
	(4, 'merging', '{"path": "/tmp/jobs/merging.yaml", "text": "name: merging\ninput: postgres:///#many\noutput: postgres:///#merging_out\nkey: id\norg: {column: name, registry: \"postgres:///#registry\"}\nidentity: {nodes: {phone: {type: mobile}}, strategies: [{match: [phone]}]}\n"}', 'postgres:///#merging_out', 'running', '', false, false, 'sv7am75tbcfmt6shb2penabhgo', '{"run": "sv7am75tbcfmt6shb2penabhgo", "orgs": [{"column": "name", "registry": "c102e909b676e00431821bf30b4ba49fc5ae815b58af596bc1c8d07ba24554d7", "registry_rows": 2}], "input": [{"Name": "id", "Type": {"kind": "bigint", "parquet": "UEFSMRUEGSxIABUCABUCFUAVABgBYyUiTKwTIBEAAAAWABkMGQwYN2dpdGh1Yi5jb20vcGFycXVldC1nby9wYXJxdWV0LWdvIHZlcnNpb24gMC4zMi4xKGJ1aWxkICkZHBwAAABhAAAAUEFSMQ==", "postgres": "integer"}}, {"Name": "name", "Type": {"kind": "text", "postgres": "text"}}, {"Name": "phone", "Type": {"kind": "text", "postgres": "text"}}], "output": [{"Name": "id", "Type": {"kind": "bigint", "parquet": "UEFSMRUEGSxIABUCABUCFUAVABgBYyUiTKwTIBEAAAAWABkMGQwYN2dpdGh1Yi5jb20vcGFycXVldC1nby9wYXJxdWV0LWdvIHZlcnNpb24gMC4zMi4xKGJ1aWxkICkZHBwAAABhAAAAUEFSMQ==", "postgres": "integer"}}, {"Name": "name", "Type": {"kind": "text", "postgres": "text"}}, {"Name": "phone", "Type": {"kind": "text", "postgres": "text"}}, {"Name": "org_id", "Type": {"kind": "text"}}, {"Name": "org_name", "Type": {"kind": "text"}}, {"Name": "org_status", "Type": {"kind": "text"}}, {"Name": "org_score", "Type": {"kind": "double precision"}}, {"Name": "org_rule", "Type": {"kind": "text"}}, {"Name": "one_id", "Type": {"kind": "text"}}, {"Name": "suspect_id", "Type": {"kind": "text"}}], "staging": {"key": "id", "run": "sv7am75tbcfmt6shb2penabhgo", "guard": {"input_drop": 0.3, "library_drop": 0.2, "link_rate_drop": 0.2}, "links": [{"id": "org_id", "name": "org", "rest": "", "text": ["name"], "label": "org_name", "level": "", "region": null, "status": "org_status", "library_rows": 2}], "table": "merging_out", "schema": "public", "columns": [{"name": "id", "type": "integer"}, {"name": "name", "type": "text"}, {"name": "phone", "type": "text"}, {"name": "org_id", "type": "text"}, {"name": "org_name", "type": "text"}, {"name": "org_status", "type": "text"}, {"name": "org_score", "type": "double precision"}, {"name": "org_rule", "type": "text"}, {"name": "one_id", "type": "text"}, {"name": "suspect_id", "type": "text"}], "overwrite": false, "partition": {"value": "", "column": ""}}}', '{c102e909b676e00431821bf30b4ba49fc5ae815b58af596bc1c8d07ba24554d7}', true, 2, 1, 260, 4, NULL, false, NULL, '2027-01-02 14:16:58.585372+00', '2027-01-02 14:16:58.585372+00', NULL);
INSERT INTO guiyi_fleet.shards VALUES
	(3, 'higkpo7d33rvme7jfs3dn4dhej', 1, 4, '\x677569796920736861726420310aff06000053327354774f007e00001afb5ad1e70128e401030c0c782c0ca8012c0d07f04a32353709e4ba91e5b2abe993b6e8a18ce882a1e4bbbde69c89e99990e585ace58fb80931333935313730303033370932353809e6b7b1e59cb3e5b882e99d92e6a2a7e5beaee794b5e5ad906e3b00143734093235399e6a001831313109323630d26a000c30300900', NULL, '{"tally": {"Orgs": [{"Null": 0, "Rules": [{"got": 0, "rule": "check", "seen": 4, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 2964}, {"got": 4, "rule": "exact-name", "seen": 4, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 1773}, {"got": 0, "rule": "credit-code", "seen": 0, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 0}, {"got": 0, "rule": "alias", "seen": 0, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 0}, {"got": 0, "rule": "former-name", "seen": 0, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 0}, {"got": 0, "rule": "other-form", "seen": 0, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 0}, {"got": 0, "rule": "branch", "seen": 0, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 0}, {"got": 0, "rule": "short-name", "seen": 0, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 0}, {"got": 0, "rule": "typo", "seen": 0, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 0}, {"got": 0, "rule": "best", "seen": 0, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 0}, {"got": 0, "rule": "context", "seen": 4, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 901}], "ByStatus": [4, 0, 0, 0]}], "Rows": 4, "Repeats": 0, "Identity": {"Bare": 0, "Found": 0, "Nodes": [], "Times": 0, "Existing": {"Coarse": 0, "ByReason": [0, 0, 0, 0, 0, 0, 0, 0]}, "UnreadableTimes": 0}, "Addresses": null, "AddressRules": null}, "figures": {"rows": 4, "links": [{"name": "org", "linked": 4, "by_level": {"none": 4}, "by_status": {"linked": 4}, "library_rows": 2}]}}', 1, 'vm-2348-t4fq5o', '', false, '2027-01-02 14:16:58.683165+00', '2027-01-02 14:16:58.731096+00'),
	(1, 'km4rkxv7f4ajm5e4trrbsibfod', 0, 3, NULL, NULL, '{"tally": {"Orgs": null, "Rows": 3, "Repeats": 0, "Identity": {"Bare": 0, "Found": 0, "Nodes": [], "Times": 0, "Existing": {"Coarse": 0, "ByReason": [0, 0, 0, 0, 0, 0, 0, 0]}, "UnreadableTimes": 0}, "Addresses": [{"Null": 0, "ByLevel": [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 3, 0, 0], "ByStatus": [3, 0, 0, 0, 0]}], "AddressRules": [null]}, "figures": {"rows": 3, "links": [{"name": "address", "linked": 3, "by_level": {"building": 3}, "by_status": {"linked": 3}, "library_rows": 3}]}}', 1, 'vm-2348-t4fq5o', '', false, '2027-01-02 14:16:57.984342+00', '2027-01-02 14:16:58.021327+00'),
	(3, 'higkpo7d33rvme7jfs3dn4dhej', 0, 256, '\x677569796920736861726420310aff06000053327354774f00b2060028cb81829a702c977003800604782c04a8012c5e07001008a8012c0819003200100ca8012c0c19001d01f0463109e4ba91e5b2abe993b6e8a18ce882a1e4bbbde69c89e99990e585ace58fb8093133393531373030303337093209e6b7b1e59cb3e5b882e99d92e6a2a7e5beaee794b5e5ad906e39000c373409339e660010313131093415002d0c3030093515002010303337093615002d0c3734093715002010313131093815002d0c3030093915002014303337093130d267001037340931319e68001431313109313215002d10303009313315002005d00034150031003515002500361500310037150025003815003100391500240032d608020c3030093215002110303337093215002e0c3734093215002110313131093215002e0c3030093215002105d0d608020c3734093215002105d0d608020c3030093215002110303337093315002e0c3734093315002110313131093315002e0c3030093315002105d0d608020c3734093315002105d0d608020c3030093315002105d0d608020c37340933150021e54ad608020c3030093415002110303337093415002e0c3734093415002105d0d608020c3030093415002105d0d608020c3734093415002105d0d608020c3030093415002110303337093515002e0c3734093515002110313131093515002e0c3030093515002105d0d608020c3734093515002105d0d608020c3030093515002105d0d608020c3734093515002110313131093615002e0c3030093615002110303337093615002e0c3734093615002105d0d608020c3030093615002105d0d608020c3734093615002105d0d608020c3030093615002110303337093715002e0c3734093715002110313131093715002e0c3030093715002105d0d608020c3734093715002105d0d608020c3030093715002105d0d608020c37340937150021129e0ed608020c3030093815002110303337093815002e0c3734093815002105d0d608020c3030093815002105d0d608020c3734093815002105d0d608020c3030093815002110303337093915002e0c3734093915002110313131093915002e0c3030093915002105d0d608020c3734093915002105d0d608020c3030093915002105d0d608020c3734093915002112e0110030d60902103030093130a20a0212e2110030d60b02103734093130a20c0209d4d60d0205d4b24610043130d60f0205d4a2501209d4d6110205d4a2521225a8ee5b14a2120205d40431321500310031a2120209d4d61202122f15a2120209d4d6120210303009313115002109d4d6120205d4a2120205d4e665140031b666140031e66714043132a2120209d4d6120210303009313215002125a8043236150031b66c14043132d6120205d4a2120205d4e66f14043133a2120225a8e67114043133a2120209d4d6120210373409313315002109d4d6120210303009313315002114303337093133d6120205d4a2120205d4043430150031b67a140031e67b14043134a2120209d4d6120210303009313415002125a80434361500310034a2120209d4d6120205d4a2120205d4e68314043135a2120205d4e68514043135a2120209d4d6120210373409313515002109d4d6120210303009313515002109d4d6120205d4a2120205d40436301500310036a2120205d4e68f14043136a2120209d4d6120210303009313615002109d4d6120210373409313615002109d4d6120205d4a2120205d4e69714043137a2120205d4e69914043137a2120209d4d6120210373409313715002109d4d6120210303009313715002109d4d6120205d4a2120205d4043830150031b6a2140031e6a314043138a2120209d4d6120210303009313815002125a8043836150031b6a814043138d6120205d4a2120205d4e6ab14043139a2120225a8e6ad14043139a2120209d4d6120210373409313915002109d4d6120210303009313915002109d4d6120205d4a21202125423e6b414003215002600321500320032150026003215003200321500260032150032003215002600321500320032150026003215003200321500260032150032003215002600321500320032150026003215003200321500260032150032003215002600321500320032150026003215003200321500260032150032003215002600321500320032150026003215003200321500260032150032003215002600321500320032150026003215003200321500260032150032003215002600321500320032150026003215003200321500260032150032003215002600321500320032150026003215003200321500260032150032003215002600321500320032150026003215003200321500260032150032003215002600321500320000', NULL, NULL, 0, '', '', false, NULL, NULL),
	(4, 'sv7am75tbcfmt6shb2penabhgo', 0, 256, '\x677569796920736861726420310aff06000053327354774f00b2060028cb81829a702c977003800604782c04a8012c5e07001008a8012c0819003200100ca8012c0c19001d01f0463109e4ba91e5b2abe993b6e8a18ce882a1e4bbbde69c89e99990e585ace58fb8093133393531373030303337093209e6b7b1e59cb3e5b882e99d92e6a2a7e5beaee794b5e5ad906e39000c373409339e660010313131093415002d0c3030093515002010303337093615002d0c3734093715002010313131093815002d0c3030093915002014303337093130d267001037340931319e68001431313109313215002d10303009313315002005d00034150031003515002500361500310037150025003815003100391500240032d608020c3030093215002110303337093215002e0c3734093215002110313131093215002e0c3030093215002105d0d608020c3734093215002105d0d608020c3030093215002110303337093315002e0c3734093315002110313131093315002e0c3030093315002105d0d608020c3734093315002105d0d608020c3030093315002105d0d608020c37340933150021e54ad608020c3030093415002110303337093415002e0c3734093415002105d0d608020c3030093415002105d0d608020c3734093415002105d0d608020c3030093415002110303337093515002e0c3734093515002110313131093515002e0c3030093515002105d0d608020c3734093515002105d0d608020c3030093515002105d0d608020c3734093515002110313131093615002e0c3030093615002110303337093615002e0c3734093615002105d0d608020c3030093615002105d0d608020c3734093615002105d0d608020c3030093615002110303337093715002e0c3734093715002110313131093715002e0c3030093715002105d0d608020c3734093715002105d0d608020c3030093715002105d0d608020c37340937150021129e0ed608020c3030093815002110303337093815002e0c3734093815002105d0d608020c3030093815002105d0d608020c3734093815002105d0d608020c3030093815002110303337093915002e0c3734093915002110313131093915002e0c3030093915002105d0d608020c3734093915002105d0d608020c3030093915002105d0d608020c3734093915002112e0110030d60902103030093130a20a0212e2110030d60b02103734093130a20c0209d4d60d0205d4b24610043130d60f0205d4a2501209d4d6110205d4a2521225a8ee5b14a2120205d40431321500310031a2120209d4d61202122f15a2120209d4d6120210303009313115002109d4d6120205d4a2120205d4e665140031b666140031e66714043132a2120209d4d6120210303009313215002125a8043236150031b66c14043132d6120205d4a2120205d4e66f14043133a2120225a8e67114043133a2120209d4d6120210373409313315002109d4d6120210303009313315002114303337093133d6120205d4a2120205d4043430150031b67a140031e67b14043134a2120209d4d6120210303009313415002125a80434361500310034a2120209d4d6120205d4a2120205d4e68314043135a2120205d4e68514043135a2120209d4d6120210373409313515002109d4d6120210303009313515002109d4d6120205d4a2120205d40436301500310036a2120205d4e68f14043136a2120209d4d6120210303009313615002109d4d6120210373409313615002109d4d6120205d4a2120205d4e69714043137a2120205d4e69914043137a2120209d4d6120210373409313715002109d4d6120210303009313715002109d4d6120205d4a2120205d4043830150031b6a2140031e6a314043138a2120209d4d6120210303009313815002125a8043836150031b6a814043138d6120205d4a2120205d4e6ab14043139a2120225a8e6ad14043139a2120209d4d6120210373409313915002109d4d6120210303009313915002109d4d6120205d4a21202125423e6b414003215002600321500320032150026003215003200321500260032150032003215002600321500320032150026003215003200321500260032150032003215002600321500320032150026003215003200321500260032150032003215002600321500320032150026003215003200321500260032150032003215002600321500320032150026003215003200321500260032150032003215002600321500320032150026003215003200321500260032150032003215002600321500320032150026003215003200321500260032150032003215002600321500320032150026003215003200321500260032150032003215002600321500320032150026003215003200321500260032150032003215002600321500320000', NULL, NULL, 0, '', '', false, NULL, NULL),
	(4, 'sv7am75tbcfmt6shb2penabhgo', 1, 4, '\x677569796920736861726420310aff06000053327354774f007e00001afb5ad1e70128e401030c0c782c0ca8012c0d07f04a32353709e4ba91e5b2abe993b6e8a18ce882a1e4bbbde69c89e99990e585ace58fb80931333935313730303033370932353809e6b7b1e59cb3e5b882e99d92e6a2a7e5beaee794b5e5ad906e3b00143734093235399e6a001831313109323630d26a000c30300900', '\x60677569796920736861726420310aff06000053327354774f0044000009fe507f5c185a04100c02022c2e0400503235370909093133393531373030303337093235382e1200143734093235391500031831313109323630150003103030300900677569796920736861726420310aff06000053327354774f00780000772a7ff197023894020514087818102808a8011810281d0bf053633109e4ba91e5b2abe993b6e8a18ce882a1e4bbbde69c89e99990e585ace58fb8096c696e6b656409312e30300965786163742d6e616d6509633009e6b7b1e59cb3e5b882e99d92e6a2a7e5beaee794b5e5ad90aa4500117e15006d0000', '{"tally": {"Orgs": [{"Null": 0, "Rules": [{"got": 0, "rule": "check", "seen": 4, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 3616}, {"got": 4, "rule": "exact-name", "seen": 4, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 1442}, {"got": 0, "rule": "credit-code", "seen": 0, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 0}, {"got": 0, "rule": "alias", "seen": 0, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 0}, {"got": 0, "rule": "former-name", "seen": 0, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 0}, {"got": 0, "rule": "other-form", "seen": 0, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 0}, {"got": 0, "rule": "branch", "seen": 0, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 0}, {"got": 0, "rule": "short-name", "seen": 0, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 0}, {"got": 0, "rule": "typo", "seen": 0, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 0}, {"got": 0, "rule": "best", "seen": 0, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 0}, {"got": 0, "rule": "context", "seen": 4, "unknown": 0, "rejected": 0, "ambiguous": 0, "nanoseconds": 931}], "ByStatus": [4, 0, 0, 0]}], "Rows": 4, "Repeats": 0, "Identity": {"Bare": 0, "Found": 0, "Nodes": [{"Coarse": 0, "ByReason": [4, 0, 0, 0, 0, 0, 0, 0]}], "Times": 0, "Existing": {"Coarse": 0, "ByReason": [0, 4, 0, 0, 0, 0, 0, 0]}, "UnreadableTimes": 0}, "Addresses": null, "AddressRules": null}, "figures": {"rows": 4, "links": [{"name": "org", "linked": 4, "by_level": {"none": 4}, "by_status": {"linked": 4}, "library_rows": 2}]}}', 1, 'vm-2348-t4fq5o', '', false, '2027-01-02 14:16:58.749251+00', '2027-01-02 14:16:58.753558+00'),
	(2, '7pxgcobhq6dpfhmoaw66tou2ds', 0, 3, NULL, NULL, '{"tally": {"Orgs": null, "Rows": 3, "Repeats": 0, "Identity": {"Bare": 0, "Found": 0, "Nodes": [], "Times": 0, "Existing": {"Coarse": 0, "ByReason": [0, 0, 0, 0, 0, 0, 0, 0]}, "UnreadableTimes": 0}, "Addresses": [{"Null": 0, "ByLevel": [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 3, 0, 0], "ByStatus": [3, 0, 0, 0, 0]}], "AddressRules": [null]}, "figures": {"rows": 3, "links": [{"name": "address", "linked": 3, "by_level": {"building": 3}, "by_status": {"linked": 3}, "library_rows": 3}]}}', 1, 'vm-2348-t4fq5o', '', false, '2027-01-02 14:16:58.359551+00', '2027-01-02 14:16:58.389622+00');
INSERT INTO guiyi_fleet.versions VALUES
	(1, 0, true, '2027-01-02 14:16:57.624997'),
	(2, 1, true, '2027-01-02 14:16:57.630196');
INSERT INTO public.guiyi_1a6e2bcd35d9_run_9d6736f1b2ee VALUES
	(257, '云岫银行股份有限公司', '13951700037', 'c1', '云岫银行股份有限公司', 'linked', 1, 'exact-name'),
	(258, '深圳市青梧微电子股份有限公司', '13951700074', 'c0', '深圳市青梧微电子股份有限公司', 'linked', 1, 'exact-name'),
	(259, '云岫银行股份有限公司', '13951700111', 'c1', '云岫银行股份有限公司', 'linked', 1, 'exact-name'),
	(260, '深圳市青梧微电子股份有限公司', '13951700000', 'c0', '深圳市青梧微电子股份有限公司', 'linked', 1, 'exact-name');
INSERT INTO public.guiyi_1a6e2bcd35d9_run_9d6736f1b2ee_shards VALUES
	(1, '{"rows":4,"links":[{"name":"org","library_rows":2,"linked":4,"by_status":{"linked":4},"by_level":{"none":4}}]}', false);
INSERT INTO public.guiyi_54abb2fef601_ledger VALUES
	('', '{"run":"7pxgcobhq6dpfhmoaw66tou2ds","report":{"figures":{"rows":3,"links":[{"name":"address","library_rows":3,"linked":3,"by_status":{"linked":3},"by_level":{"building":3}}]},"before":{"rows":3,"links":[{"name":"address","library_rows":3,"linked":3,"by_status":{"linked":3},"by_level":{"building":3}}]},"changes":[{"link":"address","newly_linked":0,"moved":1,"no_longer_linked":0}],"table":"\"public\".\"nightly_out_changes\""},"version":"959","previous":{"run":"km4rkxv7f4ajm5e4trrbsibfod","report":{"figures":{"rows":3,"links":[{"name":"address","library_rows":3,"linked":3,"by_status":{"linked":3},"by_level":{"building":3}}]},"table":"\"public\".\"nightly_out_changes\""},"version":""}}');
INSERT INTO public.guiyi_54abb2fef601_previous_2d06800538d3 VALUES
	(1, '南京梧桐雅苑1栋', 'a1', '江苏省南京市鼓楼区青檀路18号梧桐雅苑1栋', '江苏省', '南京市', '鼓楼区', NULL, NULL, '青檀路', '18号', '梧桐雅苑', NULL, '1栋', NULL, NULL, NULL, '320106', 'b2fcce5bb7008eac', 'building', 'building', 'linked', 0.96),
	(2, '南京梧桐雅苑2栋', 'a2', '江苏省南京市鼓楼区青檀路18号梧桐雅苑2栋', '江苏省', '南京市', '鼓楼区', NULL, NULL, '青檀路', '18号', '梧桐雅苑', NULL, '2栋', NULL, NULL, NULL, '320106', '1fe8426a4eede177', 'building', 'building', 'linked', 0.96),
	(3, '南京梧桐雅苑3栋', 'a3', '江苏省南京市鼓楼区青檀路18号梧桐雅苑3栋', '江苏省', '南京市', '鼓楼区', NULL, NULL, '青檀路', '18号', '梧桐雅苑', NULL, '3栋', NULL, NULL, NULL, '320106', '75c69172f60da902', 'building', 'building', 'linked', 0.96);
INSERT INTO public.library VALUES
	('a1', '江苏省南京市鼓楼区青檀路18号梧桐雅苑1栋'),
	('a3', '江苏省南京市鼓楼区青檀路18号梧桐雅苑3栋'),
	('b2', '江苏省南京市鼓楼区青檀路18号梧桐雅苑2栋');
INSERT INTO public.nightly_out VALUES
	(1, '南京梧桐雅苑1栋', 'a1', '江苏省南京市鼓楼区青檀路18号梧桐雅苑1栋', '江苏省', '南京市', '鼓楼区', NULL, NULL, '青檀路', '18号', '梧桐雅苑', NULL, '1栋', NULL, NULL, NULL, '320106', 'b2fcce5bb7008eac', 'building', 'building', 'linked', 0.96),
	(2, '南京梧桐雅苑2栋', 'b2', '江苏省南京市鼓楼区青檀路18号梧桐雅苑2栋', '江苏省', '南京市', '鼓楼区', NULL, NULL, '青檀路', '18号', '梧桐雅苑', NULL, '2栋', NULL, NULL, NULL, '320106', '1fe8426a4eede177', 'building', 'building', 'linked', 0.96),
	(3, '南京梧桐雅苑3栋', 'a3', '江苏省南京市鼓楼区青檀路18号梧桐雅苑3栋', '江苏省', '南京市', '鼓楼区', NULL, NULL, '青檀路', '18号', '梧桐雅苑', NULL, '3栋', NULL, NULL, NULL, '320106', '75c69172f60da902', 'building', 'building', 'linked', 0.96);
INSERT INTO public.nightly_out_changes VALUES
	(NULL, 'address', 'moved', '2', '南京梧桐雅苑2栋', 'a2', 'b2', '江苏省南京市鼓楼区青檀路18号梧桐雅苑2栋', '江苏省南京市鼓楼区青檀路18号梧桐雅苑2栋', 'linked', 'linked');
INSERT INTO public.registry VALUES
	('c0', '深圳市青梧微电子股份有限公司'),
	('c1', '云岫银行股份有限公司');
SELECT pg_catalog.setval('guiyi_fleet.river_job_id_seq', 12, true);
SELECT pg_catalog.setval('guiyi_fleet.river_notification_id_seq', 1, false);
SELECT pg_catalog.setval('guiyi_fleet.runs_id_seq', 4, true);
SELECT pg_catalog.setval('guiyi_fleet.versions_id_seq', 2, true);
ALTER TABLE ONLY guiyi_fleet.artifact_parts
    ADD CONSTRAINT artifact_parts_pkey PRIMARY KEY (hash, number);
ALTER TABLE ONLY guiyi_fleet.artifacts
    ADD CONSTRAINT artifacts_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY guiyi_fleet.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (name);
ALTER TABLE ONLY guiyi_fleet.leftovers
    ADD CONSTRAINT leftovers_pkey PRIMARY KEY (generation);
ALTER TABLE ONLY guiyi_fleet.processes
    ADD CONSTRAINT processes_pkey PRIMARY KEY (name);
ALTER TABLE ONLY guiyi_fleet.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);
ALTER TABLE ONLY guiyi_fleet.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);
ALTER TABLE ONLY guiyi_fleet.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);
ALTER TABLE ONLY guiyi_fleet.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);
ALTER TABLE ONLY guiyi_fleet.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);
ALTER TABLE ONLY guiyi_fleet.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY guiyi_fleet.shards
    ADD CONSTRAINT shards_pkey PRIMARY KEY (generation, number);
ALTER TABLE ONLY guiyi_fleet.versions
    ADD CONSTRAINT versions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.guiyi_0d99d3ad4161_run_f2c697206890_shards
    ADD CONSTRAINT guiyi_0d99d3ad4161_run_f2c697206890_shards_pkey PRIMARY KEY (shard);
ALTER TABLE ONLY public.guiyi_1a6e2bcd35d9_run_9d6736f1b2ee_shards
    ADD CONSTRAINT guiyi_1a6e2bcd35d9_run_9d6736f1b2ee_shards_pkey PRIMARY KEY (shard);
ALTER TABLE ONLY public.guiyi_54abb2fef601_ledger
    ADD CONSTRAINT guiyi_54abb2fef601_ledger_pkey PRIMARY KEY (part);
CREATE INDEX river_job_args_index ON guiyi_fleet.river_job USING gin (args);
CREATE INDEX river_job_kind ON guiyi_fleet.river_job USING btree (kind);
CREATE INDEX river_job_metadata_index ON guiyi_fleet.river_job USING gin (metadata);
CREATE INDEX river_job_prioritized_fetching_index ON guiyi_fleet.river_job USING btree (state, queue, priority, scheduled_at, id);
CREATE INDEX river_job_state_and_finalized_at_index ON guiyi_fleet.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);
CREATE UNIQUE INDEX river_job_unique_idx ON guiyi_fleet.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND guiyi_fleet.river_job_state_in_bitmask(unique_states, state));
CREATE INDEX river_notification_created_at_idx ON guiyi_fleet.river_notification USING btree (created_at);
CREATE INDEX river_notification_topic_id_idx ON guiyi_fleet.river_notification USING btree (topic, id);
CREATE INDEX runs_ended_at_idx ON guiyi_fleet.runs USING btree (ended_at);
CREATE INDEX runs_job_id_idx ON guiyi_fleet.runs USING btree (job, id);
CREATE UNIQUE INDEX runs_never_overlap ON guiyi_fleet.runs USING btree (job) WHERE (state = ANY (ARRAY['planning'::text, 'running'::text, 'finishing'::text, 'publishing'::text, 'rolling_back'::text]));
CREATE INDEX runs_state_idx ON guiyi_fleet.runs USING btree (state);
CREATE INDEX runs_with_data ON guiyi_fleet.runs USING btree (id) WHERE (NOT cleaned);
CREATE INDEX shards_run_idx ON guiyi_fleet.shards USING btree (run);
CREATE INDEX shards_with_data ON guiyi_fleet.shards USING btree (run) WHERE (input IS NOT NULL);
CREATE UNIQUE INDEX guiyi_54abb2fef601_key ON public.nightly_out USING btree (id);
ALTER TABLE ONLY guiyi_fleet.artifact_parts
    ADD CONSTRAINT artifact_parts_hash_fkey FOREIGN KEY (hash) REFERENCES guiyi_fleet.artifacts(hash) ON DELETE CASCADE;
ALTER TABLE ONLY guiyi_fleet.runs
    ADD CONSTRAINT runs_job_fkey FOREIGN KEY (job) REFERENCES guiyi_fleet.jobs(name);
ALTER TABLE ONLY guiyi_fleet.shards
    ADD CONSTRAINT shards_run_fkey FOREIGN KEY (run) REFERENCES guiyi_fleet.runs(id) ON DELETE CASCADE;
