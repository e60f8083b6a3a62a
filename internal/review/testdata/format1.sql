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
CREATE TABLE public.review (
    shelf text NOT NULL,
    key text NOT NULL,
    entry json NOT NULL
);
INSERT INTO public.review VALUES
	('misses', 'orders.csv', '{"name":"orders.csv","time":"2027-01-02T14:17:06.630956825Z","rows":3,"places":[{"name":"江苏省南京市鼓楼区 听雪小筑","rows":1,"status":"unlinked","examples":["南京市鼓楼区听雪小筑2栋"]},{"name":"江苏省南京市鼓楼区 老棉纺厂大院","rows":1,"status":"unlinked","examples":["南京市鼓楼区老棉纺厂大院3-2-501"]},{"name":"老棉纺厂大院","rows":1,"status":"unlinked","examples":["鼓楼区老棉纺厂大院1栋"]}]}'),
	('decisions', '江苏省南京市鼓楼区 老棉纺厂大院', '{"place":"江苏省南京市鼓楼区 老棉纺厂大院","kind":"alias","address":"江苏省南京市鼓楼区湖南路街道云栖社区青檀路18号梧桐雅苑","place_id":"fbb8c3fdc5dd5e42","rows":1,"time":"2027-01-02T14:17:09.864Z"}'),
	('decisions', '江苏省南京市鼓楼区 听雪小筑', '{"place":"江苏省南京市鼓楼区 听雪小筑","kind":"gap","rows":1,"time":"2027-01-02T14:17:09.892Z"}');
ALTER TABLE ONLY public.review
    ADD CONSTRAINT review_pkey PRIMARY KEY (shelf, key);
