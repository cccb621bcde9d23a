from annotation.labels.urls import labelling, oversight, reading

app_name = "labels"
urlpatterns = [*labelling.urlpatterns, *reading.urlpatterns, *oversight.urlpatterns]
