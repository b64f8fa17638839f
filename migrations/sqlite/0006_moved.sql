-- Applied only once src/store/upgrade has moved all data into the tables of the migrations before it.
DROP TABLE people;
DROP TABLE blobs;
