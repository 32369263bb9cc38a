CREATE TABLE public.redactkit_batches (
    epoch bigint NOT NULL,
    seq bigint NOT NULL,
    expires bigint,
    purge bigint,
    erase bigint,
    sealed_tokens bytea,
    sealed_values bytea
);
CREATE TABLE public.redactkit_format (
    id bigint NOT NULL,
    version bigint NOT NULL
);
CREATE TABLE public.redactkit_logs (
    owner text NOT NULL,
    session text NOT NULL,
    epoch bigint NOT NULL,
    seq bigint NOT NULL
);
CREATE TABLE public.redactkit_policies (
    tenant text NOT NULL,
    name text NOT NULL,
    version integer NOT NULL,
    status text NOT NULL,
    body text NOT NULL,
    created text NOT NULL
);
CREATE TABLE public.redactkit_policy_format (
    id integer NOT NULL,
    version integer NOT NULL
);
CREATE TABLE public.redactkit_policy_tenants (
    tenant text NOT NULL
);
INSERT INTO public.redactkit_batches VALUES (2203989228380008979, 1, NULL, NULL, NULL, '\x01c8957b99a2de03030e224d5f7268f8d4f39b94e38730ff7caf17c64d3aae272fa827e9becafbc69a50e7435f8267b4cd27d592c94a73172d75da2d938db697ee5cfe228e80c2bf9e', '\x01c8957b99311a27acec938c1ac9adf7a1b4164fe388c1d20eaeb84ab35cd2bc25eb7a1956b3939543adf8f31f434e936c708d9b6669daf38c1451ecceaa214a9dfbe775d344995285ab78e07e528ba9da00020546605d6c8dc0d2dbc1cbafb62958a6ca022d3e7de2531e2ece226478dfdf75b00621ea4cd8f7b40c1d4bbe7e55da77b7fbfda4d42152fb8ecd8a7990ce4623b08835524003db48012c62d46527c6dce1366c79606985af612201c6e8363bc56308c014831f6651770a9100f6ab17d3d9ef6726ec1dec4dff5b20b9694e4d3f62bfaa2eba029316fba934786db6c37a68c4f2');
INSERT INTO public.redactkit_batches VALUES (1461119618141042545, 1, NULL, NULL, NULL, '\x01c8957b9921ad710c76824b4a5c4c5b9982fbbd8001577581925a30f3301319bbd72f155aa4af1e08', '\x01c8957b99bf9cb58487418b145e0aa45de1a2392c07b7db76b187ef06171f59b7dc83802b053ae508c355095c0ff788ff1802ce557e32582886534352b0e5e17ac01f1f91273a470bc3');
INSERT INTO public.redactkit_format VALUES (1, 1);
INSERT INTO public.redactkit_logs VALUES ('local', 'default', 2203989228380008979, 1);
INSERT INTO public.redactkit_logs VALUES ('local', '', 1461119618141042545, 1);
INSERT INTO public.redactkit_policies VALUES ('acme', 'contracts', 1, 'ACTIVE', '{"description":"","businessConfidential":{"definition":"","include":[{"text":"契約金額","mode":"value_clause"}],"exclude":[],"examples":[]}}', '2026-12-25T20:07:09Z');
INSERT INTO public.redactkit_policy_format VALUES (1, 1);
INSERT INTO public.redactkit_policy_tenants VALUES ('acme');
ALTER TABLE ONLY public.redactkit_batches
    ADD CONSTRAINT redactkit_batches_pkey PRIMARY KEY (epoch, seq);
ALTER TABLE ONLY public.redactkit_format
    ADD CONSTRAINT redactkit_format_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.redactkit_logs
    ADD CONSTRAINT redactkit_logs_epoch_key UNIQUE (epoch);
ALTER TABLE ONLY public.redactkit_logs
    ADD CONSTRAINT redactkit_logs_pkey PRIMARY KEY (owner, session);
ALTER TABLE ONLY public.redactkit_policies
    ADD CONSTRAINT redactkit_policies_pkey PRIMARY KEY (tenant, name, version);
ALTER TABLE ONLY public.redactkit_policy_format
    ADD CONSTRAINT redactkit_policy_format_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.redactkit_policy_tenants
    ADD CONSTRAINT redactkit_policy_tenants_pkey PRIMARY KEY (tenant);
CREATE INDEX redactkit_erase ON public.redactkit_batches USING btree (erase) WHERE (erase IS NOT NULL);
CREATE INDEX redactkit_purge ON public.redactkit_batches USING btree (purge) WHERE (purge IS NOT NULL);
